"""Running source text in a new session, for tests."""

import math
import re

from mathilda.builtins.language.programs import statements
from mathilda.evaluator import Evaluator
from mathilda.expr import NULL
from mathilda.syntax import input_form, parse

REAL = re.compile(r'"(?:\\.|[^"\\])*"|(?<![\w$])(\d+\.\d*)(?:\*\^(-?\d+))?(?![\d`])')


class Run:
    """The `value` of some source, its input form as `text`, and the `messages` and `output` on the way."""

    def __init__(self, source, **variables):
        self.messages, self.output, self.value = [], [], NULL
        self.ev = Evaluator(self.messages.append, self.output.append)
        for name, value in variables.items():
            self.ev.definitions[parse(name)[0].expression].value = value
        for expression in statements(self.ev, source):
            self.value = self.ev.run(expression)

    @property
    def text(self):
        return input_form(self.value)


def agrees(got, expected):
    """Whether two texts are the same, but for white space and the last digits of machine reals."""
    (got_text, got_reals), (expected_text, expected_reals) = _without_reals(got), _without_reals(expected)
    return got_text == expected_text and all(
        math.isclose(a, b, rel_tol=1e-9) for a, b in zip(got_reals, expected_reals)
    )


def _without_reals(text):
    reals = [float(f"{match[1]}e{match[2] or 0}") for match in REAL.finditer(text) if match[1]]
    return re.findall(r'"(?:\\.|[^"\\])*"|\S', REAL.sub(lambda match: "\0" if match[1] else match[0], text)), reals
