"""The one HTML page, under the studio's name, with what a chat app shows of an invitation."""

import asyncio
from contextlib import suppress
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import HTMLResponse

from rumpus.codes import read_code
from rumpus.game import Spec
from rumpus.messages import Refused
from rumpus_bus.errors import BusError
from rumpus_bus.stored import codes
from rumpus_frontend import STATIC
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.http.caller import caller
from rumpus_gateway.http.installing import OWN_ICON
from rumpus_gateway.http.web_files import WebFiles
from rumpus_gateway.languages.tags import wanted_in

_LOOK_UP_SECONDS = 1
_OWN_LOGO = "/static/logo.svg"
_PICTURES = ("svg", "png", "webp", "jpg", "ico")


class Page:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._template = Template((STATIC / "index.html").read_text())
        settings = gateway.settings
        theme = settings.theme
        logo = _themed(theme, "logo", _PICTURES)
        icon = _themed(theme, "icon", _PICTURES) or logo
        self.app_icon = _themed(theme, "app-icon", ("png",)) or icon or OWN_ICON
        self._picture = _themed(theme, "preview", ("png", "jpg")) or _themed(theme, "logo", ("png", "jpg"))
        self._fixed = {
            "site": settings.title,
            "logo": logo or _OWN_LOGO,
            "icon": icon or _OWN_LOGO,
            "app_icon": self.app_icon,
            "login_url": settings.login_url or "",
            "guests": str(settings.guests).lower(),
            "accounts": str(bool(settings.jwt_secret or settings.jwks_url)).lower(),
        }
        sheets = (
            sorted(each.name for each in theme.glob("*.css") if _serves(theme, each.name)) if theme else []
        )
        self._styles = "".join(f'<link rel="stylesheet" href="/theme/{quote(name)}">' for name in sheets)

    async def render(self, request: Request, status: int = 200) -> HTMLResponse:
        spec = await self._game_of(request)
        game_picture = _picture_of(spec) if spec else None
        picture = game_picture or self._picture or "/static/preview.png"
        # A chat app fetches an invitation in no language, so the link names its sender's.
        preview = wanted_in(request.query_params.get("preview", ""))
        wanted = preview + wanted_in(request.headers.get("accept-language", ""))
        # The first request for a language reads its files.
        words = await asyncio.to_thread(self._words, spec, wanted)
        values = self._fixed | words | {"picture": request.state.site + picture}
        escaped = {name: escape(value) for name, value in values.items()}
        html = self._template.substitute(escaped, styles=self._styles)
        return HTMLResponse(html, status, {"Vary": "Accept-Language"})

    def _words(self, spec: Spec | None, wanted: list[str]) -> dict[str, str]:
        """What is read without the page's scripts. They choose the player's language for themselves."""
        languages, site = self._gateway.languages, self._gateway.settings.title
        shell = languages.shell(wanted)
        title = site
        description = shell.t("Games to play with friends in the browser, with nothing to install.")
        if spec:
            game = languages.game(spec.name, wanted)
            title = f"{game.t(spec.title)} · {site}"
            description = game.t(spec.description) or description
        return {
            "language": shell.language,
            "direction": shell.direction,
            "title": title,
            "description": description,
            "needs_script": shell.t("{site} needs JavaScript.", site=site),
        }

    async def _game_of(self, request: Request) -> Spec | None:
        """The game that the page is about, if any.

        That shows whether a code is right, so it counts as a guess.
        """
        gateway = self._gateway
        if len(gateway.games) == 1:
            return next(iter(gateway.games.values())).spec
        if gid := read_code(request.path_params.get("gid", "")):
            address = caller(gateway, request).address
            with suppress(BusError, TimeoutError, Refused), gateway.addresses.without_a_socket(address):
                async with asyncio.timeout(_LOOK_UP_SECONDS):
                    found = await codes.find(gateway.bus, gid)
                gateway.addresses.try_code(address, gid, right=found is not None)
                if found and found[1] in gateway.games:
                    return gateway.games[found[1]].spec
        return None


def _serves(folder: Path, name: str) -> bool:
    """A hidden file is not served, and nor is a link that leads out of the folder."""
    target, found = WebFiles(folder).lookup_path(name)
    return found is not None and Path(target).is_file()


def _picture_of(game: Spec) -> str | None:
    return f"/games/{game.name}/preview.png" if game.web and _serves(Path(game.web), "preview.png") else None


def _themed(theme: Path | None, name: str, endings: tuple[str, ...]) -> str | None:
    """The URL of the theme's first file with this name and one of these endings."""
    if theme:
        for ending in endings:
            if _serves(theme, f"{name}.{ending}"):
                return f"/theme/{name}.{ending}"
    return None
