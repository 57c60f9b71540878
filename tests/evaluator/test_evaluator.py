import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mathilda.expr import Packed, S, from_array, in_order, listed, same, sort_key
from tests.language import Run, agrees


def names_of(run):
    return [message.name for message in run.messages]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("f[n_] := f[n - 1] + f[n - 2]; f[50]", "$RecursionLimit::reclim"),
        ("x = x + 1; x", "$RecursionLimit::reclim"),
        ("f = f[# + 1] + 1 &; f[0]", "$RecursionLimit::reclim"),
        ("f[n_] := Map[f, {n}]; f[1]", "$RecursionLimit::reclim"),
        ("f[n_] := f[n + 1]; f[0]", "$IterationLimit::itlim"),
        ("$RecursionLimit = Infinity; f[n_] := Map[f, {n}]; f[1]", "$RecursionLimit::reclim"),
        ("$RecursionLimit = Infinity; f[n_] := Sort[{1, 2}, f[n] &]; f[1]", "$RecursionLimit::reclim"),
        ("f = Sort[{1, 2}, f] &; f[]", "$RecursionLimit::reclim"),
    ],
)
def test_a_runaway_definition_ends_with_a_message_and_the_session_goes_on(source, message):
    run = Run(f"{source}\n1 + 1")
    assert set(names_of(run)) == {message}
    assert (run.value, run.ev.depth) == (2, 0)


def test_recursion_may_go_as_deep_as_the_limit():
    assert Run("f[0] = 0; f[n_] := Module[{m = n - 1}, 1 + First[f /@ {m}]]; f[1000]").value == 1000


def test_data_nested_very_deep_prints_compares_and_hashes():
    run = Run("""
        a = Nest[f, x, 100000]; b = Nest[f, x, 100000]; y; y = 1;
        {a === b, a == b, Order[a, b], StringLength[ToString[a]], Length[Union[{a, b}]], Depth[a], FreeQ[a, x]}
    """)
    assert run.text == "{True, True, 0, 300001, 1, 100001, False}"


@pytest.mark.parametrize("source", ["Range[10^12]", "Table[0, {10^12}]", "ConstantArray[0, {10^6, 10^6}]"])
def test_an_enormous_result_is_refused(source):
    assert [name.partition("::")[2] for name in names_of(Run(source))] == ["nomem"]


def test_a_message_is_shown_three_times_and_then_stopped():
    assert names_of(Run("Do[{1}[[2]], {10}]")) == ["Part::partw"] * 3 + ["General::stop"]


def test_a_declined_call_complains_once():
    assert names_of(Run("x = First[{}]; {x, x}; y = x")) == ["First::nofirst"]


@pytest.mark.parametrize(
    ("start", "update"),
    [
        ("Range[1000]", "x[[5]] = 0"),
        ("Table[a, {1000}]", "x[[5]] += 1"),
        ("{}", "AppendTo[x, i]"),
        ("<||>", "x[i] = i"),
        ("<|1 -> {}|>", "AppendTo[x[1], i]"),
        ("Table[0, {50}, {50}]", "x[[2, 3]] = i"),
    ],
)
def test_an_update_in_a_loop_copies_nothing(start, update):
    run = Run(f"x = {start}; Do[{update}, {{i, 2}}]")
    definition = run.ev.definitions[S.x]
    before = id(definition.value)
    run.ev.run(Run(f"Hold[Do[{update}, {{i, 3, 3}}]]").value.args[0])
    assert id(definition.value) == before


STEPS = st.lists(
    st.tuples(
        st.sampled_from(["copy", "row", "set", "append", "set row"]), *[st.integers(0, 2)] * 3, st.integers(0, 39)
    ),
    max_size=12,
)


@settings(max_examples=150)
@given(STEPS, st.booleans())
def test_no_update_shows_through_another_name(steps, pack):
    start = np.arange(120).reshape(3, 40)
    model, lines = [start.tolist() for _ in range(3)], ["v0 = v1 = v2 = m"]
    for action, a, b, row, column in steps:
        if action == "copy":
            lines.append(f"v{a} = v{b}")
            model[a] = [list(each) for each in model[b]]
        elif action in ("row", "set row"):
            lines.append(f"v{a}[[{row + 1}]] = v{b}[[1]]")
            model[a][row] = list(model[b][0])
        elif action == "set":
            lines.append(f"v{a}[[{row + 1}, {column + 1}]] -= 500")
            model[a][row][column] -= 500
        else:
            lines.append(f"AppendTo[v{a}[[{row + 1}]], 7]")
            model[a][row].append(7)
    matrix = Packed(start.copy()) if pack else listed(map(listed, start.tolist()))
    got = Run(";".join([*lines, "{v0, v1, v2, m}"]), m=matrix).value
    assert same(got, listed(listed(map(listed, each)) for each in [*model, start.tolist()]))


LIST_PROGRAMS = [
    "{x[[2 ;; ;; 3]], x[[{1, -1}]], x[[Range[20]]], First[x], Last[x], Rest[x], Most[x], Take[x, -5], Drop[x, {3, 9}]}",
    "{Sort[x], ReverseSort[x], Ordering[x], Ordering[x, -3], OrderedQ[x], Union[x], DeleteDuplicates[x], Tally[x]}",
    "{Reverse[x], RotateLeft[x, 5], Join[x, x], Join[x, {a}], Partition[x, 7], Flatten[x], Transpose[{x, x}]}",
    "{Dimensions[x], Depth[x], VectorQ[x], MatrixQ[x], Count[x, 1], Position[x, 1], ArrayReshape[x, {4, 5}]}",
    "{Pick[x, Mod[Range[Length[x]], 2], 1], Select[x, # != 0 &], x /. 1 -> a, Append[x, a], <|x -> 1|>[x]}",
    "{x + 1, 2 x, x x, x - x, x/4, -x, 1/2 + x, x + Range[Length[x]], x + 0.5, Map[f, x, {-1}]}",
    "Quiet[{x[[All, 1]], x[[2 ;;, {2, 1}]], Take[x, All, 1], Drop[x, None, 1], Transpose[x], Join[x, x, 2]}]",
]


@pytest.mark.parametrize("program", LIST_PROGRAMS)
@settings(max_examples=12)
@given(st.integers(0, 2**32), st.sampled_from([(70,), (70, 2), (64, 3, 2)]), st.sampled_from([1, 2**61, 0.25]))
def test_packed_and_unpacked_lists_agree(program, seed, shape, unit):
    array = np.random.default_rng(seed).integers(-3, 4, shape) * unit

    def unpacked(rows):
        return listed(map(unpacked, rows)) if isinstance(rows, list) else rows

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mathilda.expr.arrays._LEAST_PACKED", 10**9)
        expected = Run(program, x=unpacked(array.tolist())).value
    assert same(Run(program, x=from_array(array)).value, expected)


@given(st.lists(st.integers(-5, 5) | st.floats(-5, 5), max_size=8) | st.lists(st.text("aAbB", max_size=2), max_size=8))
def test_quick_sorts_follow_the_canonical_order(items):
    for values in (items, [listed([item, 0]) for item in items]):
        assert same(listed(in_order(values)), listed(sorted(values, key=sort_key)))


def test_sessions_on_two_threads_share_nothing():
    results = {}

    def work(n):
        results[n] = Run(f"s = 0; f[x_] := {n} x; Do[s += f[i], {{i, 20000}}]; s").value

    threads = [threading.Thread(target=work, args=(n,)) for n in (1, 2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {1: 200010000, 2: 400020000}


def test_a_package_keeps_its_private_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Tools.m").write_text(
        'BeginPackage["Tools`"]\ntwice::usage = "Doubles."\nBegin["`Private`"]\n'
        "factor = 2\ntwice[x_] := factor x\nEnd[]\nEndPackage[]\n"
    )
    run = Run('factor = 10\nNeeds["Tools`"]\n{twice[4], Tools`twice[5], factor, Tools`Private`factor}')
    assert run.text == "{8, 10, 10, 2}"


def test_a_program_that_keeps_asking_for_too_much_is_stopped():
    run = Run('Nest[# <> # &, StringJoin[ConstantArray[StringRepeat["a", 10^7], 10^5]], 60]')
    assert run.text == 'TerminatedEvaluation["MemoryLimit"]'


def _arithmetic(parts):
    binary = st.builds("({}) {} ({})".format, parts, st.sampled_from("+-*/"), parts)
    return binary | st.builds("{}[{}]".format, st.sampled_from(["Abs", "Floor", "Sqrt", "Sin", "Minus"]), parts)


@given(
    st.recursive(st.sampled_from(["i", "i^2", "c", "3", "0.1", "2/7", "Mod[i, 5]"]), _arithmetic, max_leaves=5),
    st.sampled_from(["Range[-5, 64]", "Range[70]/4.", "Range[70]/4", "Join[Range[69], {2.5}]", "Range[70] 10^17"]),
    st.sampled_from(["2", "-1.5", "{1, 2}", "u"]),
)
def test_arithmetic_on_a_whole_list_is_arithmetic_on_each_element(body, values, constant):
    def run(template):
        return Run(f"c = {constant}; v = {values}; Quiet[{template.replace('BODY', body)}]").text

    one_by_one = run("Table[Identity[BODY], {i, v}]")
    assert agrees(run("Table[BODY, {i, v}]"), one_by_one)
    assert agrees(run("Function[i, BODY] /@ v"), one_by_one)


@pytest.mark.parametrize("head", ["Plus", "Subtract", "Times", "Divide", "Power", "Mod", "Max", "List"])
@pytest.mark.parametrize("rest", ["v", "v/4.", "v + 10.^17", "Partition[v, 2]", "Partition[v, 2], 1", "{3}, v"])
def test_outer_with_an_arithmetic_head_is_outer_of_each_choice(head, rest):
    def run(function):
        return Run(
            f"Quiet[Outer[{function}, {{2, 0, -1.5, 2/3, u, {{1, 2}}}}, {rest}]]", v=from_array(np.arange(-9, 71))
        )

    assert agrees(run(head).text, run(f"{head}[##] &").text)


@pytest.mark.parametrize("ends", ["0, 1", "0.1, 7", "2, 10^18", "u, u + 1.", "{0, 1}, {2., 5}", "0, Pi"])
def test_subdivide_is_its_formula(ends):
    expected = Run(f"{{a, b}} = {{{ends}}}; Table[Identity[a + Divide[(b - a) i, 90]], {{i, 0, 90}}]")
    assert Run(f"Subdivide[{ends}, 90]").text == expected.text


@pytest.mark.parametrize("size", ["If[i == 1, 10^6, 0]", "size[]", "delayed", "formula"])
def test_a_ragged_table_is_not_judged_by_its_first_row(size):
    definitions = "formula = If[i == 1, 10^6, 0]; delayed := formula; size[] := formula"
    assert Run(f"{definitions}; Length[Flatten[Table[j, {{i, 10^4}}, {{j, {size}}}]]]").value == 10**6


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("n = 0; r := n++; Table[i + r, {i, 100}][[-1]]", "199"),
        ("Unprotect[Floor]; Floor[x_List] := 0; Last[Table[Floor[i/2], {i, 100}]]", "50"),
        ("Sum[i j, {i, 2}, {j, 100}]", "15150"),
        ("Last[Table[i + j, {i, 100}, {j, 2}]]", "{101, 102}"),
        ("With[{k = {1, 2}}, Last[(k + # &) /@ Range[100]]]", "{101, 102}"),
        ("Table[If[i == 3, x = 5]; x + y, {i, 4}]", "{x + y, x + y, 5 + y, 5 + y}"),
    ],
)
def test_loops_see_every_change(source, expected):
    assert Run(source).text == expected
