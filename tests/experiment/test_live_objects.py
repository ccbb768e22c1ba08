"""Objects from a notebook are known by their content, and reach workers as they are."""

import importlib
import json
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from rlfa_bench.core.checks import InputError
from rlfa_bench.experiment.store.content import Content
from rlfa_bench.experiment.store.live import live_objects, packed, readable

CELL = """
import abc, collections, dataclasses, enum, functools, logging, re, threading, typing
import numpy as np
from scipy import stats
from rlfa_bench import FiniteEnv

RATE, UNUSED = 0.5, 1
TABLE = np.zeros(5000)
TABLE[700] = 1
LOCK, LOG, WORDS = threading.Lock(), logging.getLogger("mine"), {"a", "b", "c", "d"}

class Mode(enum.Enum):
    FAST = 11
    SLOW = 12

class Pair(typing.NamedTuple):
    left: int = 13

@dataclasses.dataclass(frozen=True)
class Settings:
    width: float = 14.0
    extra: list = dataclasses.field(default_factory=list)

@functools.cache
def cached(x):
    return x + 15

def helper(x, shift=16, *, tilt=17):
    return helper(x - 1) if x > 1 else cached(x) * RATE + shift + tilt

def closure(factor):
    return lambda x: factor * x

def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return function(*arguments) + 18
    return wrapper

class Base(abc.ABC):
    depth = 19
    @property
    def size(self):
        return 20
    @staticmethod
    def still():
        return 21
    @functools.cached_property
    def lazy(self):
        return 22

class Learner(Base):
    __slots__ = ("slot",)
    def __init__(self):
        self.slot, self.me = 23, self
        self.noise, self.rng = stats.norm(0, 24), np.random.default_rng(25)
        self.counts = collections.defaultdict(lambda: 26, {(0, 1): 27})
        self.env = FiniteEnv(np.ones((1, 1, 1)), np.full((1, 1), 28.0), 0.9)
    @logged
    def value(self):
        with LOCK:
            LOG.debug("asked")
        inner = [TABLE.argmax() + len(WORDS) for _ in range(1)]
        return helper(2) + inner[0] + Mode.FAST.value + Pair().left + Settings().width + self.lazy

thing = [Learner(), functools.partial(closure(29), 30), np.vectorize(lambda x: x + 31),
         re.compile("32"), Learner().value, np.sin]
"""
EDITS = [(str(number), str(number + 100)) for number in range(11, 33)] + [
    ("0.5", "0.25"),
    ("[700]", "[701]"),
    ("zeros(5000)", "zeros(5000, int)"),
    ('"d"', '"e"'),
    ("factor * x", "factor + x"),
    ("np.sin", "np.cos"),
]


def run_cell(text, name="<cell 1>"):
    names = {"__name__": "__main__"}
    exec(compile(text, name, "exec"), names)
    return names["thing"]


def digest(thing):
    return Content().digest(thing)


def sent(thing):
    content = Content()
    content.digest(thing)
    return packed({"value": thing}, sorted(content.modules))


def test_every_edit_that_matters_changes_the_digest_and_no_other_does():
    first = digest(run_cell(CELL))
    assert digest(run_cell("\n\n# moved down\n" + CELL, "<cell 2>")) == first
    assert digest(run_cell(CELL.replace("0.5, 1", "0.5, 2"))) == first
    for old, new in EDITS:
        assert old in CELL
        assert digest(run_cell(CELL.replace(old, new))) != first, old


def test_values_that_print_or_compare_alike_differ():
    square = np.arange(4.0).reshape(2, 2)
    alike = [1, 1.0, True, "1", b"1", (1,), [1], {1}, np.int64(1), np.array(1), np.array([1])]
    alike += [square, square.T, square.ravel(), np.ma.masked_less(square, 1), square.astype(object)]
    alike += [{"a": 1, "b": 2}, {"b": 2, "a": 1}, ["a", "b"], ["ab"], [["a"], "b"], np.empty(0)]
    assert len({*map(digest, alike)}) == len(alike)
    assert digest(np.asfortranarray(square)) == digest(square)


def test_what_cannot_be_read_is_never_taken_for_the_same():
    numbers = (n for n in range(3))
    assert digest(numbers) != digest(numbers)
    with pytest.raises(InputError, match=r"value cannot be sent.*generator"):
        sent(numbers)


@pytest.mark.slow
def test_another_process_gets_the_same_digest_and_the_same_behaviour(tmp_path):
    thing = run_cell(CELL)
    expected = digest(thing)
    (tmp_path / "parcel").write_bytes(sent(thing).content)
    assert digest(thing) == expected
    script = f"""{CELL}
import pickle
from rlfa_bench.experiment.store.content import Content
print(Content().digest(thing))
del helper, cached, Learner
learner, product, *_ = pickle.load(open("parcel", "rb"))["value"]
print(learner.value(), product())
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.split() == [expected, str(thing[0].value()), "870"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "decorator", ["njit", "njit('f8(f8)')", "vectorize", "vectorize(['f8(f8)'])"]
)
def test_numba_functions_count_by_their_source_whether_compiled_or_not(decorator):
    cell = f"""import numba
STEP = 1
inner = numba.njit(lambda x: x + STEP)
@numba.{decorator}
def thing(x):
    return 2 * inner(x)"""
    function = run_cell(cell)
    before = digest(function)
    assert function(1.0) == sent(function).opened()["value"](1.0) == 4
    assert digest(function) == before == digest(run_cell(cell))
    assert digest(run_cell(cell.replace("STEP = 1", "STEP = 2"))) != before


def test_a_module_counts_and_travels_as_it_is_in_memory(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "live_prices.py").write_text("PRICE = 1")
    (tmp_path / "live_shop.py").write_text("import live_prices\nprice = lambda: live_prices.PRICE")
    price = importlib.import_module("live_shop").price
    before = digest(price)
    (tmp_path / "live_prices.py").write_text("PRICE = 22")
    parcel = sent(price)
    assert digest(price) == before
    importlib.reload(sys.modules.pop("live_shop").live_prices)
    assert digest(price) != before
    del sys.modules["live_prices"]
    assert parcel.opened()["value"]() == 1


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs Python 3.15")
def test_lazy_imports_frozendicts_and_sentinels_count_and_travel():
    cell = """
lazy import colorsys
lazy from math import tau
UNSET, RATES = sentinel("UNSET"), frozendict(slow=1)
def thing(rate=UNSET):
    return RATES["slow"] * tau * colorsys.ONE_THIRD if rate is UNSET else rate"""
    function = run_cell(cell)
    before, parcel = digest(function), sent(function)
    assert parcel.opened()["value"]() == function() == pytest.approx(2 * np.pi / 3)
    assert digest(function) == before == digest(run_cell(cell))
    for old, new in [("slow=1", "slow=2"), ("import tau", "import pi as tau")]:
        assert digest(run_cell(cell.replace(old, new))) != before
    absent = cell.replace("import colorsys", "import no_such_module as colorsys")
    assert digest(run_cell(absent)) == digest(run_cell(absent)) != before


def test_descriptions_are_json_and_tell_namesakes_apart():
    config = {
        "_target_": partial(np.clip, a_min=0.5),
        "plain": [1, {"a": None}],
        "rates": [lambda n: n, lambda n: 2 * n],
        "table": np.eye(3),
        "by_pair": {(0, 1): 2},
        "k": np.int64(3),
    }
    assert json.loads(json.dumps(readable(config, tagged=False))) == {
        "_target_": "clip(a_min=0.5)",
        "plain": [1, {"a": None}],
        "rates": ["<lambda>", "<lambda>"],
        "table": "float64[3×3]",
        "by_pair": "dict",
        "k": 3,
    }
    assert len(set(readable(config)["rates"])) == 2
    assert [*dict(live_objects(config))] == [
        "_target_",
        "rates.0",
        "rates.1",
        "table",
        "by_pair",
        "k",
    ]
