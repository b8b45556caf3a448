import re

import pytest
from playwright.async_api import expect

from rumpus.client import Client
from tests.browser.tictactoe_page import board, cell, play, private_game, resign

pytestmark = pytest.mark.asyncio(loop_scope="session")

COUNT_NOTES = """() => {
  window.notes = 0;
  const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function (when) { window.notes++; start.call(this, when); };
}"""


@pytest.mark.quick
async def test_two_newcomers_play_from_the_name_to_the_rematch(visit):
    ann = await visit()
    await ann.rename("Ann")
    gid = await ann.new_game("tictactoe")
    await expect(ann.page.get_by_label("Link", exact=True)).to_have_value(f"{ann.url}/r/{gid}")
    await expect(ann.page.get_by_text("--lan")).to_be_visible()
    await ann.check_screen("waiting")

    bob = await visit(path=f"/r/{gid}", phone=True, reduced_motion="no-preference")
    await expect(bob.heading("What shall we call you?")).to_be_visible()
    await bob.check_screen("name")
    await bob.give_name("Bob")
    await expect(ann.page).to_have_title(re.compile("Your turn"))
    await cell(bob, 0).click()
    await expect(bob.notice).to_have_text("It is not your turn.")

    await play(ann, bob, [0, 3, 4])
    await expect(bob.page.locator(".cell.last")).to_have_accessible_name("centre, X, last move")
    await expect(bob.announced).to_contain_text("X takes centre. Your turn")
    await expect(ann.page).to_have_title("Tic-tac-toe · Rumpus")
    await bob.check_screen("play")
    await play(bob, ann, [5, 8])
    await expect(ann.heading("You win, Ann!")).to_be_visible()
    await expect(bob.announced).to_contain_text("Ann wins")
    await expect(bob.page.locator(".cell.winning[data-symbol=X]")).to_have_count(3)
    assert await board(bob) == "X../OXO/..X"
    await ann.check_screen("winner")

    await bob.button("Rematch").click()
    await expect(ann.announced).to_contain_text("Bob offers to play again.")
    await expect(ann.page.locator(".seat", has_text="Bob")).to_contain_text("wants a rematch")
    # The shell's own offer would cover the game's buttons.
    await expect(ann.button("Accept")).to_be_hidden()
    await bob.check_screen("rematch-offered")
    await bob.button("Withdraw offer").click()
    await expect(ann.button("Rematch")).to_be_visible()
    await bob.button("Rematch").click()
    await ann.button("Accept rematch").click()
    await play(bob, ann, [2])
    assert await board(ann) == "..X/.../..."

    await ann.button("Leave").click()
    await ann.check_screen("leave")
    await ann.button("Leave the game").click()
    await expect(ann.card("tictactoe")).to_be_visible()
    await expect(bob.heading("Your opponent has left")).to_be_visible()
    await expect(bob.button("Rematch")).to_be_hidden()
    await expect(bob.page.locator(".verdict")).to_contain_text("You won. Ann left the game.")
    await expect(bob.page.locator(".seat.open")).to_contain_text("Invite a friend")
    await bob.check_screen("playerleft")
    await bob.button("Home").click()
    await expect(bob.card("tictactoe")).to_be_visible()


async def test_a_draw_played_by_keyboard_in_front_of_a_spectator(visit):
    ann, bob = await private_game(visit)
    cyd = await visit("Cyd", f"/r/{ann.gid}")
    await expect(cyd.notice).to_contain_text("You are watching.")
    await expect(cyd.button("Resign")).to_be_hidden()

    await ann.button("Leave").focus()
    for key in "Tab", "ArrowUp", "ArrowLeft", "Enter":
        await ann.page.keyboard.press(key)
    await expect(cell(cyd, 0)).to_have_attribute("data-symbol", "X")
    await cell(bob, 4).focus()
    for player, key in zip([bob, ann] * 4, "23546879", strict=True):
        await expect(player.heading("Your turn")).to_be_visible()
        await player.page.keyboard.press(key)
        await expect(cell(cyd, int(key) - 1)).not_to_have_attribute("data-symbol", "")

    for visitor in ann, bob, cyd:
        await expect(visitor.heading("It's a draw")).to_be_visible()
    assert await board(cyd) == "XOX/XOO/OXX"

    await ann.button("Home").press("Enter")
    await expect(ann.dialog).to_contain_text("You are the host.")


async def test_the_bot_answers_and_the_turn_sound_can_be_switched_off(visit):
    ann = await visit("Ann")
    await ann.button("Perfect bot").click()
    await expect(ann.heading("Your turn")).to_be_visible()
    await ann.page.evaluate(COUNT_NOTES)
    await cell(ann, 0).click()
    await expect(cell(ann, 4)).to_have_attribute("data-symbol", "O")
    notes = await ann.page.evaluate("notes")
    assert notes > 0

    await ann.page.locator("#me").click()
    await ann.page.get_by_label("Play a sound").uncheck()
    await ann.button("Save").click()
    await cell(ann, 1).click()
    await expect(cell(ann, 2)).to_have_attribute("data-symbol", "O")
    assert await ann.page.evaluate("notes") == notes

    await ann.button("Resign").click()
    await ann.button("Keep playing").click()
    await cell(ann, 6).click()
    await expect(cell(ann, 3)).to_have_attribute("data-symbol", "O")
    await resign(ann)
    await expect(ann.heading("Perfect Bot wins")).to_be_visible()


async def test_a_slow_game_shows_days_and_hours_and_takes_an_absent_opponent_for_granted(site, visit):
    ann = await visit("Ann", phone=True)
    await ann.pick_slow_mode("tictactoe", "3 days a move")
    async with Client(site.url, name="Bob") as bob:
        await bob.join(await ann.in_room())
    await cell(ann, 4).click()
    await expect(ann.heading("Bob's turn")).to_be_visible()
    await expect(ann.player("Bob")).to_contain_text("away")
    clock = ann.page.locator(".to-move").get_by_role("timer")
    await expect(clock).to_have_text(re.compile("^(3d 0h|2d 23h)$"))
    await expect(ann.page.locator(".ttt")).not_to_contain_text(re.compile("away|reconnecting"))
    await ann.check_sizes("tictactoe-slow", clock)

    clocks = "import('/static/kit.js').then((kit) => [0, 247, 3599, 3600, 86399, 86400].map(kit.formatClock))"
    assert await ann.page.evaluate(clocks) == ["0:00", "4:07", "59:59", "1h 0m", "23h 59m", "1d 0h"]


async def test_a_slow_clock_reads_naturally_in_each_language_and_fits_its_plate(site, visit):
    readings = {
        "en": ["2d 23h", "23h 59m"],
        "de": ["2 Tg., 23 Std.", "23 Std., 59 Min."],
        "es": ["2 d 23 h", "23 h 59 min"],
        "fr": ["2 j 23 h", "23 h 59 min"],
        "pt-BR": ["2 dias 23 h", "23 h 59 min"],
        "ja": ["2日23時間", "23時間59分"],
        # Egypt's own digits would not match those in the texts.
        "ar-EG": ["يومان و23 س", "23 س و59 د"],
    }
    ann = await visit("Ann", phone=True, viewport={"width": 320, "height": 568})
    await ann.pick_slow_mode("tictactoe", "3 days a move")
    async with Client(site.url, name="Bob") as bob:
        await bob.join(await ann.in_room())
    for locale, expected in readings.items():
        await ann.page.add_init_script(
            f"Object.defineProperty(navigator, 'languages', {{ value: ['{locale}'], configurable: true }})"
        )
        await ann.page.reload()
        found = await ann.page.locator(".to-move .clock:not(:empty)").evaluate(
            """async (clock) => {
              const { formatClock } = await import("/static/kit.js");
              return [259199, 86399].map((seconds) => {
                clock.textContent = formatClock(seconds);
                const inner = clock.getBoundingClientRect();
                const outer = clock.closest(".seat").getBoundingClientRect();
                const fits = inner.left >= outer.left && inner.right <= outer.right;
                return [clock.textContent.replace(/\\s/g, " "), fits];
              });
            }"""
        )
        assert found == [[reading, True] for reading in expected]
