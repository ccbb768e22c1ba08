"""Finding and reading study files."""

from pathlib import Path

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from rlfa_bench.analysis.study import Study
from rlfa_bench.analysis.validation import validated_study
from rlfa_bench.core.checks import InputError
from rlfa_bench.experiment.config.configs import bundled, unknown

LARGEST_FILE = 1_000_000
_FAST_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def built_in_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("pipelines").glob("*.yaml"))}


def find_study(name: str) -> Path:
    """A file, a study in ./pipelines, or a built-in one."""
    if Path(name).is_file():
        return Path(name)
    built_in = built_in_studies()
    own = Path("pipelines", f"{name}.yaml")
    if own.is_file():
        if name in built_in and not own.samefile(built_in[name]):
            raise InputError(f"{name} is both {own} and a built-in study: give the file's path")
        return own
    if name not in built_in:
        raise unknown("study or file", name, built_in)
    return built_in[name]


def read_study(path: Path) -> Study:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path}: a study file may have at most {LARGEST_FILE:,} bytes")
    try:
        content = OmegaConf.to_container(OmegaConf.load(path))
    except (yaml.YAMLError, OmegaConfBaseException, OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as UTF-8 YAML: {error}") from None
    return validated_study(content, str(path))


def title_of(path: Path) -> str:
    """Without checking the rest, which would slow `list`."""
    try:
        return str(yaml.load(path.read_bytes(), _FAST_LOADER).get("title", ""))
    except yaml.YAMLError, AttributeError:
        return "Not a study file."
