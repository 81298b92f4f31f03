"""Terms in C++, with the brackets that a compiler's warnings ask for."""

from math import isfinite

from tiletune.jobs.rule.cpp.terms import COMPARISONS, Name, Op, Term, is_real, is_truth, parts
from tiletune.jobs.tables.export.shipped import c_string

_RANKS = {"*": 5, "/": 5, "+": 4, "-": 4, **dict.fromkeys(COMPARISONS, 3), "&&": 2, "||": 2}
_REAL_NAMES = {"Min": "std::fmin", "Max": "std::fmax"}


def _number(number: float) -> str:
    if isinstance(number, float):
        return repr(number) if isfinite(number) else f"{'-' * (number < 0)}HUGE_VAL"
    if isinstance(number, bool):
        return str(number).lower()
    return f"static_cast<int64_t>({number % (1 << 64)}U)" if abs(number) >> 63 else f"{number:d}"


def _is_wide(term: Term) -> bool:
    """Whether C++ works it out in 64 bits, which it does not for small literals alone."""
    if isinstance(term, Op) and term.symbol == "?":
        return any(map(_is_wide, term.args[1:]))
    return isinstance(term, Name | Op) and not is_truth(term)


def _operand(term: Term, symbol: str, is_first: bool) -> str:
    text = spelled(term)
    if not isinstance(term, Op) or term.symbol.isalpha() or term.symbol == "!":
        return text
    own, outer = _RANKS.get(term.symbol, 0), _RANKS.get(symbol, 6)
    continues = own == outer and (term.symbol == symbol if own == 2 else is_first and own > 3)
    return text if own > outer or continues else f"({text})"


def _as_number(term: Term, c_type: str) -> Term:
    return Name(f"static_cast<{c_type}>({spelled(term)})")


def spelled(term: Term) -> str:
    if not isinstance(term, Op):
        if isinstance(term, Name):
            return term.text
        return c_string(term) if isinstance(term, str) else _number(term)
    symbol, args = term
    if symbol == "?":
        test, chosen = (
            f"({spelled(each)})" if isinstance(each, Op) and each.symbol == "?" else spelled(each)
            for each in args[:2]
        )
        return f"{test} ? {chosen} : {spelled(args[2])}"
    if symbol not in ("&&", "||", "!"):
        args = tuple(_as_number(each, "int64_t") if is_truth(each) else each for each in args)
    if symbol in ("!", "Neg"):
        return f"{'!' if symbol == '!' else '-'}({spelled(args[0])})"
    if symbol.isalpha():
        name = _REAL_NAMES.get(symbol, symbol) if is_real(term) else symbol
        return f"{name}({', '.join(map(spelled, args))})"
    first, second = args
    if symbol == "/" and not any(map(is_real, term.args)):
        first = _as_number(first, "double")
    elif symbol in ("+", "-", "*") and not any(map(_is_wide, args)) and not is_real(term):
        first = _as_number(first, "int64_t")
    return f"{_operand(first, symbol, True)} {symbol} {_operand(second, symbol, False)}"


def helpers_of(*terms: Term) -> set[str]:
    return {each.symbol for term in terms for each in parts(term) if isinstance(each, Op)}
