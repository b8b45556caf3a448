"""What the claims of a verified JWT say of a player."""

import json
import time
from typing import Any

from rumpus.messages import Refused
from rumpus.nesting import TOO_DEEP, is_too_deep
from rumpus.room.state import Account
from rumpus_bus.stored.players import SignedIn
from rumpus_gateway.accounts.users import LONGEST_ACCOUNT, uid_of, usable_name
from rumpus_gateway.identity import Player

LARGEST_CLAIMS = 2000

Claims = dict[str, Any]


def player_from(claims: Claims, for_the_game: list[str], account_key: str) -> Player:
    """The name is empty if the claims give none."""
    account = Account(_subject(claims), _listed(claims, for_the_game))
    uid = uid_of(account.sub, account_key)
    name = _given_name(claims)
    if _is_anonymous(claims):
        # This guest's token expires too, because the uid becomes an account's when they sign up.
        signed_in = SignedIn(None, _expiry(claims), can_rename=True, issued=_issued(claims))
    else:
        signed_in = SignedIn(account, _expiry(claims), can_rename=name is None, issued=_issued(claims))
    return Player(uid, name or "", signed_in)


def _subject(claims: Claims) -> str:
    sub = claims["sub"]
    # Some sites number their users. Past 2**53, a float could be a neighbour's number.
    if type(sub) is int or (type(sub) is float and sub.is_integer() and abs(sub) < 2**53):
        sub = str(int(sub))
    if not (isinstance(sub, str) and 0 < len(sub) <= LONGEST_ACCOUNT and sub.isprintable()):
        raise Refused(
            "unauthorized",
            f"That JWT's sub is not a whole number, or text of 1 to {LONGEST_ACCOUNT} characters.",
        )
    return sub


def _expiry(claims: Claims) -> float:
    if type(claims["exp"]) not in (int, float):
        raise Refused("unauthorized", "That JWT's exp is not a number.")
    # The cap keeps a huge integer within a float's range.
    return float(min(claims["exp"], 1e12))


def _issued(claims: Claims) -> float:
    """A JWT that does not say counts as new."""
    now = time.time()
    return float(max(0, min(claims["iat"], now))) if type(claims.get("iat")) in (int, float) else now


def _listed(claims: Claims, names: list[str]) -> str:
    chosen = {name: claims[name] for name in names if name in claims}
    if is_too_deep(chosen):
        raise Refused("unauthorized", f"That JWT's claims for the game are not accepted. {TOO_DEEP}")
    listed = json.dumps(chosen)
    if len(listed) > LARGEST_CLAIMS:
        raise Refused("unauthorized", f"That JWT's claims for the game take over {LARGEST_CLAIMS} bytes.")
    return listed


def _given_name(claims: Claims) -> str | None:
    """Supabase has it in `user_metadata`, and Keycloak may have only a user name."""
    inner = _object_in(claims, "user_metadata")
    given = claims.get("name"), inner.get("name"), inner.get("full_name"), claims.get("preferred_username")
    return next(filter(None, map(usable_name, given)), None)


def _is_anonymous(claims: Claims) -> bool:
    at_supabase = claims.get("is_anonymous") is True
    at_firebase = _object_in(claims, "firebase").get("sign_in_provider") == "anonymous"
    return at_supabase or at_firebase


def _object_in(claims: Claims, name: str) -> Claims:
    inner = claims.get(name)
    return inner if isinstance(inner, dict) else {}
