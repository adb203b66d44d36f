"""A session of Minesweeper whose clock, and whose answers to questions, a test sets."""

import numpy as np

from gpucomb import Game, Symbol
from gpucomb.session.mines import ClickAction, Command, MinesSession
from gpucomb.storage.records import Result


class ScriptedSession(MinesSession):
    def __init__(self, game=None, seed_was_chosen=False, **options):
        self.time = 0
        self.agrees = True
        self.questions = []
        game = game or Game(seed=3, backend="cpu", **options)
        super().__init__(game, seed_was_chosen, lambda: self.time)
        self.confirm = self.answer

    def answer(self, question):
        self.questions.append(question)
        return self.agrees

    def click(self, cell, action=ClickAction.OPEN):
        return self.apply(Command(action, tuple(cell), self.time))

    def lose(self):
        self.click((3, 4))
        self.click(np.argwhere(self.game.mine_mask())[0])
        assert self.game.status == "lost"

    def win(self, seconds):
        self.click((3, 4))
        self.time += seconds
        for cell in np.argwhere(~self.game.mine_mask()):
            if self.state.symbol_at(cell) == Symbol.HIDDEN:
                self.click(cell)
        return Result.of(self)
