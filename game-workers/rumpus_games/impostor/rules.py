"""The rules of word impostor."""

from collections.abc import Iterator

from rumpus.game import (
    Connected,
    Created,
    Disconnected,
    Event,
    Game,
    Left,
    Push,
    Refused,
    Request,
    Sentence,
    Spec,
    Table,
    Timer,
    View,
)
from rumpus_games.impostor import master, wordlist
from rumpus_games.impostor.counting import Counting
from rumpus_games.impostor.deal import Deal
from rumpus_games.impostor.deck import Deck, Language
from rumpus_games.impostor.messages import (
    Ballot,
    Fields,
    Finish,
    Guess,
    HandOver,
    MasterJoined,
    MasterLeft,
    MasterPlaying,
    NewRound,
    Options,
    ReadWords,
    Reason,
    Reveal,
    Revealed,
    SetOptions,
    SetPlaying,
    SetWords,
    Vote,
    Word,
    Words,
    WordsRead,
)
from rumpus_games.impostor.scoreboard import Scoreboard

_HOSTING: list[type[Request]] = [NewRound, SetPlaying, SetOptions, SetWords, HandOver]
_TALK = "talk"


def _check_unrated(table: Table) -> None:
    """The master may not call off a round that counts for ratings."""
    if table.rated and table.under_way:
        raise Refused("illegal", "This round is rated, so it must be played to its end.")


class Impostor(Game):
    spec = Spec(
        name="impostor",
        title="Word impostor",
        description="Everyone has the same word, except one of you. A party game for everyone's phones.",
        seats=master.SEATS,
        requests=[*_HOSTING, ReadWords, Reveal, Finish, Vote, Guess],
        pushes=[Word, Ballot, WordsRead, MasterPlaying, MasterJoined, MasterLeft, Revealed],
        waits_for_players=False,
        auto_state=False,
        hosted=True,
        view=Fields,
        replays="open",
        party_keeps=["deck"],
    )

    properties: Options = Options()
    deck: Deck = Deck()
    scoreboard: Scoreboard = Scoreboard()
    deal: Deal | None = None
    """The round under way. It is None between rounds."""
    word_language: Language | None = None
    """Of the latest deal. That of the master's own words is not known."""
    counting: Counting | None = None
    result: Revealed | None = None
    finished: bool = False
    """Whether the scores are final."""

    def view(self, table: Table, viewer: str | None) -> View:
        deal = self.deal
        guesser = deal.guesser if deal else None
        actions: list[type[Request]] = []
        if viewer == table.owner:
            actions += _HOSTING
            if deal:
                actions.append(Reveal)
                if table.rated:
                    actions.remove(NewRound)
            elif self.result and not self.finished:
                actions.append(Finish)
        if self.finished:
            screen = "final"
        elif deal is None:
            screen = "reveal" if self.result else "waiting"
        elif guesser:
            screen = "guess"
            if viewer == guesser:
                actions.append(Guess)
        else:
            screen = "play"
            if viewer in deal.order:
                actions.append(Vote)
        return View(
            screen,
            actions,
            master=master.describe(table),
            closes_in=table.time_left(master.CLOSING),
            properties=self.properties,
            own_pairs=self.deck.own_size,
            word=self._word_of(viewer),
            word_language=self.word_language,
            order=deal.order if deal else [],
            impostor_count=len(deal.impostors) if deal else None,
            voted=[uid for uid in deal.order if uid in deal.votes] if deal else [],
            clock=self._time_to_talk(table),
            guesser=guesser,
            votes=deal.votes if deal and guesser else {},
            count=self.counting.at(table.now) if self.counting else None,
            result=self.result,
            scores=self.scoreboard.scores,
            former_names=self.scoreboard.names_of_the_unseated(table.players),
        )

    def catch_up(self, table: Table, viewer: str | None) -> Iterator[Push]:
        if self.deal and viewer in self.deal.order:
            yield Word(round=table.round, word=self.deal.word_of(viewer))
            if viewer in self.deal.votes:
                yield Ballot(target=self.deal.votes[viewer])

    def hold_seconds(self, table: Table, uid: str) -> float:
        return table.settings.master_timeout_seconds

    def act(self, table: Table, uid: str, request: Request) -> None:
        if not isinstance(request, Vote | Guess) and uid != table.owner:
            raise Refused("forbidden", "Only the host can do that.")
        match request:
            case NewRound(words=words):
                self._new_round(table, words)
            case Vote(target=target):
                self._vote(table, uid, target)
            case Reveal():
                self._close_vote(table, self._current_deal(), "master")
            case Guess(word=word):
                if uid != self._current_deal().guesser:
                    raise Refused("illegal", "Only a caught impostor with no word may guess.")
                self._reveal(table, self._current_deal(), wordlist.read_word(word))
            case SetPlaying(playing=playing):
                if not playing and self.deal and uid in self.deal.order:
                    _check_unrated(table)
                master.set_playing(table, playing)
                self._drop_unseated(table)
            case HandOver(target=target):
                if not table.members[uid].playing and len(table.players) >= master.SEATS.max:
                    _check_unrated(table)  # The new master would lose their seat.
                master.hand_over(table, target)
                self._drop_unseated(table)
            case SetOptions(properties=properties):
                self.properties = properties
                table.refresh()
            case SetWords(text=text, struck=struck):
                self.deck.replace_own([] if text is None else wordlist.read_pairs(text, struck))
                table.refresh()
            case ReadWords(text=text):
                # Anyone may replay the master's seat, and the list has the words of rounds to come.
                table.send(self._read_words(text), to=uid, recorded=False)
            case Finish():
                self._finish(table)

    def react(self, table: Table, event: Event) -> None:
        match event:
            case Created():
                table.set_timer(master.CLOSING, table.settings.master_timeout_seconds)
            case Connected(uid, first) if uid == table.owner:
                master.arrive(table, first)
            case Disconnected(uid) if uid == table.owner:
                master.depart(table)
            case Left(uid) if uid in self.scoreboard.scores:
                self._drop_unseated(table)
                table.refresh()
            case Timer(master.CLOSING):
                table.close("master_left")
            case Timer():
                table.refresh()

    def _time_to_talk(self, table: Table) -> float | None:
        deal = self.deal
        if deal is None or not deal.timed or deal.guesser:
            return None
        # The timer is gone once it has run out, and the vote goes on.
        return table.time_left(_TALK) or 0

    def _word_of(self, viewer: str | None) -> str | None:
        result = self.result
        if result and viewer in result.points:
            return result.impostor_word if viewer in result.impostors else result.secret_word
        return self.deal.word_of(viewer) if self.deal else None

    def _current_deal(self) -> Deal:
        if self.deal is None:
            raise Refused("illegal", "No round is under way.")
        return self.deal

    def _read_words(self, typed: str | None) -> WordsRead:
        text = wordlist.write_pairs(self.deck.own_pairs()) if typed is None else typed
        return WordsRead(text=text, in_use=typed is None, lines=wordlist.preview(text))

    def _finish(self, table: Table) -> None:
        if self.result is None:
            raise Refused("illegal", "The game can end only after a round has been revealed.")
        self.finished, self.counting = True, None
        table.refresh()

    def _new_round(self, table: Table, words: Words | None) -> None:
        _check_unrated(table)
        # A seat that is only reserved may be freed at any moment.
        players = [uid for uid in table.players if table.members[uid].arrived]
        options = self.properties
        pair = wordlist.read_pair(words.secret, words.impostor) if words else None
        if len(players) < master.SEATS.min:
            too_few = Sentence.plural(
                "A round needs at least {count} player.",
                "A round needs at least {count} players.",
                master.SEATS.min,
            )
            raise Refused("illegal", too_few)
        self.word_language = None if pair or self.deck.own else options.language
        pair = pair or self.deck.draw(options.packs, table.random, options.language)
        self.deal = Deal.at_random(players, pair, options, table.random)
        self.result = self.counting = None
        if self.finished:
            self.finished, self.scoreboard = False, Scoreboard()
        self.scoreboard.enter([table.members[uid] for uid in players])
        table.begin_round()
        table.cancel_timer(_TALK)
        if options.talk_seconds:
            table.set_timer(_TALK, options.talk_seconds)
        for uid in players:
            table.send(Word(round=table.round, word=self.deal.word_of(uid)), to=uid)

    def _vote(self, table: Table, uid: str, target: str) -> None:
        if not table.members[uid].playing:
            raise Refused("forbidden", "Only players vote.")
        deal = self._current_deal()
        if deal.closed_by:
            raise Refused("illegal", "The vote is over.")
        if uid not in deal.order:
            raise Refused("illegal", "You can vote from the next round on.")
        if target == uid or target not in deal.order:
            raise Refused("illegal", "Vote for another player in this round.")
        if uid not in deal.votes:
            table.refresh()
        deal.votes[uid] = target
        table.send(Ballot(target=target), to=uid)
        if reason := deal.reason_to_close:
            self._close_vote(table, deal, reason)

    def _drop_unseated(self, table: Table) -> None:
        """Take whoever has just lost their seat out of the round."""
        deal = self.deal
        if deal is None:
            return
        for uid in set(deal.order).difference(table.players):
            deal.remove(uid)
        if deal.closed_by and not deal.guesser:
            self._reveal(table, deal)
        elif not deal.closed_by and (reason := deal.reason_to_close):
            self._close_vote(table, deal, reason)

    def _close_vote(self, table: Table, deal: Deal, reason: Reason) -> None:
        """Closing it a second time skips the guess."""
        was_open = deal.closed_by is None
        deal.closed_by = deal.closed_by or reason
        table.cancel_timer(_TALK)
        if was_open and deal.votes and reason in ("votes", "master"):
            self.counting = Counting.begin(len(deal.votes), table.now)
        if was_open and deal.guesser:
            table.refresh()
        else:
            self._reveal(table, deal)

    def _reveal(self, table: Table, deal: Deal, guess: str | None = None) -> None:
        assert deal.closed_by is not None
        guessed_right = guess is not None and deal.is_secret_word(guess)
        points = deal.points(guessed_right)
        self.scoreboard.add(points)
        self.deal = None
        self.result = Revealed(
            round=table.round,
            impostors=deal.impostors,
            secret_word=deal.secret_word,
            impostor_word=deal.impostor_word,
            votes=deal.votes,
            accused=deal.accused,
            caught=deal.accused in deal.impostors,
            guess=guess,
            guessed_right=guessed_right,
            points=points,
            scores=self.scoreboard.scores,
            reason=deal.closed_by,
        )
        table.send(self.result)
        table.end_round(deal.ranks(guessed_right), points)
