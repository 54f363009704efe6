"""Links terms and parameters to their meanings, wherever a sentence has them."""

import re
from collections import defaultdict
from dataclasses import dataclass

from markupsafe import Markup

from .names import Namer
from .results import Duel
from .terms import COMMON_PARAMETERS, TERMS, Term

LINK = Markup('<a class="term" href="#{}">{}</a>')


@dataclass(frozen=True)
class Definition:
    anchor: str
    name: str
    meaning: str


class Glossary:
    def __init__(self, winning_rule: str, duels: list[Duel]) -> None:
        namer = Namer()

        def define(scope: str, name: str, meaning: str) -> Definition:
            # No other id of the page has a full stop.
            return Definition(f"term.{namer.name(scope, name)}", name, meaning)

        terms = [*TERMS, Term("win", winning_rule, "wins|tie")]
        self.terms = {it.name: define("", it.name, it.meaning) for it in terms}
        self._in_prose = [
            (re.compile(rf"\b(?:{it.in_prose})\b", re.IGNORECASE), self.terms[it.name])
            for it in terms
            if it.in_prose
        ]
        meanings: dict[str, dict[str, str]] = defaultdict(dict)
        for duel in duels:
            for name in duel.settings:
                if meaning := duel.meanings.get(name) or COMMON_PARAMETERS.get(name):
                    meanings[duel.pattern].setdefault(name, meaning)
        self.parameters = {
            pattern: {name: define(pattern, name, meaning) for name, meaning in own.items()}
            for pattern, own in meanings.items()
        }

    def link(self, name: str, text: str = "") -> Markup:
        return LINK.format(self.terms[name].anchor, text or name)

    def find(self, text: str) -> Definition | None:
        return next((term for finder, term in self._in_prose if finder.fullmatch(text)), None)

    def explain(self, text: str, pattern: str = "") -> Markup:
        """With a link at the first mention of each term, and of each parameter of the pattern."""
        finders = [
            (re.compile(rf"\b{re.escape(name)}(?==)|(?<=\b[Bb]y ){re.escape(name)}\b"), parameter)
            for name, parameter in self.parameters.get(pattern, {}).items()
        ]
        mentions = [(it.search(text), term) for it, term in finders + self._in_prose]
        explained, done = Markup(), 0
        for (start, end), anchor in sorted((it.span(), term.anchor) for it, term in mentions if it):
            if start >= done:
                explained += text[done:start] + LINK.format(anchor, text[start:end])
                done = end
        return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(explained + text[done:])))
