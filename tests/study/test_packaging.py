import re
import tomllib

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from gapcast.study import paths

PROJECT = tomllib.loads((paths.ROOT / "pyproject.toml").read_text("utf-8"))["project"]
WANTED = PROJECT["dependencies"] + [name for extra in PROJECT["optional-dependencies"].values() for name in extra]


def test_the_lock_holds_names_and_versions_that_satisfy_the_project():
    lines = (paths.ROOT / "requirements.lock").read_text().splitlines()
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in lines)
    locked = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}
    for requirement in map(Requirement, WANTED):
        assert locked[canonicalize_name(requirement.name)] in requirement.specifier


def test_the_conda_environment_asks_for_what_the_project_does():
    *from_conda, from_pip = yaml.safe_load((paths.ROOT / "environment.yml").read_text())["dependencies"]
    asked = [name.replace("matplotlib-base", "matplotlib") for name in from_conda + from_pip["pip"]]
    assert sorted(asked) == sorted({*WANTED, f"python{PROJECT['requires-python']}", "pip", "make"})


def test_the_library_needs_no_jupyter():
    assert not re.search("jupy|ipykernel|nbconvert|papermill", " ".join(PROJECT["dependencies"]))


def test_the_citation_and_the_changelog_give_the_project_s_version():
    citation = yaml.safe_load((paths.ROOT / "CITATION.cff").read_text("utf-8"))
    sections = re.findall(r"^## (.+)$", (paths.ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)
    assert citation["version"] == sections[0] == PROJECT["version"]
    assert sections == sorted(set(sections), key=Version, reverse=True)


def test_the_readme_stays_short():
    assert len((paths.ROOT / "README.md").read_text("utf-8").split()) <= 900
