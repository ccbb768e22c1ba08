"""Where configs are found, and how Hydra composes one cell from them."""

import copy
import difflib
import sys
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import DictConfig, ListConfig, OmegaConf, flag_override, open_dict
from omegaconf.errors import InterpolationKeyError, MissingMandatoryValue, OmegaConfBaseException

from rlfa_bench.analysis.expressions import evaluate
from rlfa_bench.core import checks
from rlfa_bench.core.checks import InputError
from rlfa_bench.core.sources import PACKAGE_FOLDER

# conf/config.yaml, under a name that no file of the user's has
PRIMARY = "rlfa_bench_primary"

# Keys as on the command line, with any leading + or ~
Overrides = Mapping[str, Any]

# By the choice of files. Unlike a user's configs, ours do not change between calls.
_BUILT_IN_COMPOSITIONS: dict[tuple[str, ...], DictConfig] = {}


class _Held:
    """A live object, which OmegaConf must neither copy nor look into."""

    def __init__(self, thing: Any) -> None:
        self.thing = thing

    def __deepcopy__(self, memo: Any) -> _Held:
        return self


def _held(value: Any) -> Any:
    if type(value) is list:
        return [*map(_held, value)]
    if type(value) is dict and all(type(key) in (str, int) for key in value):
        return {key: _held(item) for key, item in value.items()}
    return value if value is None or type(value) in (str, int, float, bool) else _Held(value)


def _released(value: Any) -> Any:
    if type(value) is list:
        return [*map(_released, value)]
    if type(value) is dict:
        return {key: _released(item) for key, item in value.items()}
    return value.thing if isinstance(value, _Held) else value


def interpolated(values: dict[str, Any], others: dict[str, Any]) -> dict[str, Any]:
    """`values`, with each ${…} worked out from them and from `others`."""
    texts = (v for value in values.values() for v in (value if type(value) is list else [value]))
    if not any(isinstance(text, str) and "${" in text for text in texts):
        return values
    every = resolved(OmegaConf.create(_held(others | values), flags={"allow_objects": True}))
    return {key: every[key] for key in values}


def bundled(name: str) -> Path:
    """conf/ or pipelines/: inside the package when installed, beside it in a checkout."""
    inside = PACKAGE_FOLDER / name
    return inside if inside.is_dir() else PACKAGE_FOLDER.parent / name


def unknown(what: str, name: str, known: Collection[str]) -> InputError:
    close = difflib.get_close_matches(name, known, 1)
    hint = f" Did you mean {close[0]}?" if close else ""
    listed = ", ".join(known) or "none"
    return InputError(f"there is no {what} {name!r}.{hint} There are: {listed}")


def resolved(config: DictConfig) -> dict[str, Any]:
    try:
        plain: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except MissingMandatoryValue as error:
        raise InputError(f"{error.full_key} needs a value") from None
    except InterpolationKeyError as error:
        chosen = OmegaConf.select(config._get_root(), "choices", default={})
        named = " and ".join(f"{group}={name}" for group, name in chosen.items() if name)
        lacking = str(error).split("'")[1]
        raise InputError(
            f"{named} do not fit together: {error.full_key} needs {lacking}, which is not there"
        ) from None
    except OmegaConfBaseException as error:
        raise InputError(f"{error.full_key}: {str(error).splitlines()[0]}") from None
    return _released(plain)


def _files(folder: Path) -> dict[str, Path]:
    paths = sorted(folder.rglob("*.yaml"))
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}


_built_in_files = cache(_files)


class Configs:
    """The built-in configs, those in ./conf, and those in any further folders."""

    def __init__(self, folders: Sequence[Path] = ()) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise InputError(f"--config-dir {folder} is not a folder")
        built_in = bundled("conf")
        found = [folder.resolve() for folder in (*folders, Path("conf")) if folder.is_dir()]
        self.folders = list(dict.fromkeys([built_in, *found]))
        self.files: dict[str, Path] = {}
        self.replaced: set[str] = set()  # built-in configs with a namesake among the user's
        for folder in self.folders:
            for name, path in (_built_in_files if folder == built_in else _files)(folder).items():
                # That is the primary config of the user's own program.
                if name == "config" and folder != built_in:
                    continue
                # The user's own comes first, so that a new built-in never takes its name away.
                if name in self.files and self.files[name].is_relative_to(built_in):
                    self.replaced.add(name)
                elif name in self.files:
                    raise InputError(
                        f"{path} would be hidden by {self.files[name]}: give it another name"
                    )
                self.files[name] = path
        self._groups = {name.rpartition("/")[0] for name in self.files}
        # The hydra.sweeper.params that have been made part of the grid
        self._swept: dict[str, str] = {}
        self._composed = _BUILT_IN_COMPOSITIONS if self.folders == [built_in] else {}
        # A user's classes lie in the working folder, which a console script does not search.
        if str(Path.cwd()) not in sys.path:
            sys.path.insert(0, str(Path.cwd()))

    def options(self, group: str) -> list[str]:
        places = (name.rpartition("/") for name in self.files)
        return sorted(option for parent, _, option in places if parent == group)

    def compose(self, overrides: Overrides) -> DictConfig:
        """Hydra takes a twentieth of a second, so it runs once for each choice of files."""
        choices = {key: value for key, value in overrides.items() if self._is_choice(key, value)}
        whole = {key: value for key, value in overrides.items() if self._is_whole(key, value)}
        arguments = tuple(self._argument(key, value) for key, value in choices.items())
        if arguments not in self._composed:
            self._composed[arguments] = self._compose_files(arguments)
        config = copy.deepcopy(self._composed[arguments])
        with flag_override(config, "allow_objects", True):
            for group, node in whole.items():
                with open_dict(config):
                    config[group] = _held(node)
                    config.choices[group] = _name_of(node)
            for key, value in overrides.items():
                if key not in choices and key not in whole:
                    _override(config, key, _held(value))
        return config

    def sweeper_params(self, overrides: Overrides) -> list[str]:
        """The grid that the chosen files ask for, as overrides. No other is allowed from now on."""
        added = [(k, v) for k, v in overrides.items() if k.startswith("+") and "@" not in k]
        arguments = [self._argument(*each) for each in added if self._is_choice(*each)]
        if arguments:
            self._compose_files(arguments, accept_params=True)
        return [f"{key}={values}" for key, values in self._swept.items()]

    def built_in_options(self, groups: Sequence[str]) -> DictConfig:
        """Each of our options, by group and name, for the price of one composition."""
        arguments = [
            f"+{group}@options.{group}.{name}={name}"
            for group in groups
            for name in self.options(group)
            if self.is_built_in(group, name)
        ]
        return self._compose_files(arguments).options

    def is_built_in(self, group: str, name: str) -> bool:
        return self.files[f"{group}/{name}"].is_relative_to(self.folders[0])

    def _is_choice(self, key: str, value: Any) -> bool:
        return _group_of(key) in self._groups and not isinstance(value, dict)

    def _is_whole(self, key: str, value: Any) -> bool:
        """A config with its own target takes the place of a group's file."""
        return key in self._groups and isinstance(value, dict) and "_target_" in value

    def _argument(self, key: str, option: Any) -> str:
        group = _group_of(key)
        if key.startswith("~"):
            return key
        if isinstance(option, list):
            options = (self._argument(key, each).removeprefix(f"{key}=") for each in option)
            return f"{key}=[{','.join(options)}]"
        if f"{group}/{option}" not in self.files:
            for folder in self.folders:
                if (misnamed := folder / group / f"{option}.yml").exists():
                    raise InputError(f"Hydra reads only .yaml files: rename {misnamed}")
            raise unknown(group, str(option), self.options(group))
        return f"{key}={_quoted(option)}"

    def _compose_files(self, arguments: Sequence[str], accept_params: bool = False) -> DictConfig:
        search = ",".join(_quoted(f"file://{folder}") for folder in self.folders[::-1])
        ConfigStore.instance().store(PRIMARY, OmegaConf.load(self.folders[0] / "config.yaml"))
        try:
            with hydra.initialize(config_path=None, job_name=PRIMARY, version_base="1.3"):
                config = hydra.compose(
                    PRIMARY, [f"hydra.searchpath=[{search}]", *arguments], return_hydra_config=True
                )
        except (
            HydraException,
            OmegaConfBaseException,
            yaml.YAMLError,
            ValueError,
            OSError,
        ) as error:
            cause = str(error).partition("Config search path")[0].strip()
            raise InputError(f"cannot compose {' '.join(arguments)}: {cause}") from None
        # Hydra's resolver works only inside one of its jobs, and composing has just registered it.
        if not HydraConfig.initialized():
            OmegaConf.register_new_resolver("hydra", _hydra, replace=True)
        with open_dict(config):
            own = config.pop("hydra")
            chosen, params = own.runtime.choices, dict(own.sweeper.get("params") or {})
            if accept_params:
                self._swept = params
            if params and params != self._swept:
                raise InputError(
                    "hydra.sweeper.params is supported only in a file that the command line adds "
                    "to every cell, as with +experiment=NAME"
                )
            if (chosen["hydra/launcher"], chosen["hydra/sweeper"]) != ("basic", "basic"):
                raise InputError("Hydra launchers and sweepers are not supported: use engine=…")
            config.choices = {group: chosen.get(group) for group in ("env", "algo", "sampling")}
        return config


def _group_of(key: str) -> str:
    return key.lstrip("+~").partition("@")[0]


def _name_of(node: dict[str, Any]) -> str:
    target = node["_target_"]
    name = target if isinstance(target, str) else getattr(target, "__name__", "own")
    return node.get("about", {}).get("name") or name.rpartition(".")[2]


def _quoted(text: object) -> str:
    return QuotedString(str(text), Quote.single).with_quotes()


def _override(config: DictConfig, key: str, value: Any) -> None:
    name = key.lstrip("+~")
    parent, _, leaf = name.rpartition(".")
    try:
        node: Any = OmegaConf.select(config, parent) if parent else config
        if isinstance(node, list):  # worked out by a resolver, as most sizes are
            OmegaConf.update(config, parent, node, merge=False)
            node = OmegaConf.select(config, parent)
        if key.startswith("+"):
            OmegaConf.update(config, name, value, force_add=True)
            return
        if node is None:
            raise InputError(f"there is no setting {name!r}, nor any {parent!r}")
        if not OmegaConf.is_config(node):
            raise InputError(f"there is no setting {name!r}: {parent} is {node!r}")
        if isinstance(node, DictConfig) and leaf not in node.keys():  # noqa: SIM118, or ??? is missed
            keys = [str(known) for known in node if known not in ("about", "_target_", "choices")]
            raise unknown("setting", name, [f"{parent}.{known}".lstrip(".") for known in keys])
        if key.startswith("~"):
            if value is not None and (found := OmegaConf.select(config, name)) != value:
                raise InputError(f"{key}={value}: its value is {found}")
            with open_dict(node):
                del node[int(leaf) if isinstance(node, ListConfig) else leaf]
        else:
            OmegaConf.update(config, name, value)
    except (OmegaConfBaseException, IndexError, ValueError, TypeError) as error:
        raise InputError(f"{name}: {str(error).splitlines()[0]}") from None


def _powers(low: float, high: float, step: float = 1) -> list[int]:
    span = checks.number("the last power", high, checks.number("the first power", low, 0), 62) - low
    count = int(span / checks.number("the step", step, 0.01) + 1e-9)
    return sorted({round(2 ** (low + at * step)) for at in range(count + 1)})


def _calc(expression: str) -> Any:
    value = evaluate(expression, {})
    return value.item() if hasattr(value, "item") else value


def _hydra(key: str) -> Any:
    if key != "runtime.cwd":
        raise InputError(f"of Hydra's own settings only runtime.cwd is supported, not {key}")
    return str(Path.cwd())


OmegaConf.register_new_resolver("powers", _powers, replace=True)
OmegaConf.register_new_resolver("calc", _calc, replace=True)
