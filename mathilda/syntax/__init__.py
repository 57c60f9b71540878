"""Reading and printing the language."""

from mathilda.syntax.errors import ParseError
from mathilda.syntax.parser import Statement, parse
from mathilda.syntax.printer import full_form, input_form, output_form, real_text, short_form

__all__ = ["ParseError", "Statement", "full_form", "input_form", "output_form", "parse", "real_text", "short_form"]
