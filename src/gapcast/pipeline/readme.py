"""Write the findings into the README. `python -m gapcast.pipeline.readme`."""

import re

from gapcast.atomic import replacing
from gapcast.study import paths
from gapcast.study.dissertation.findings import findings

README_SECTION = re.compile(r"(?<=<!-- findings -->\n).*(?=<!-- /findings -->)", re.DOTALL)


def readme_section() -> str:
    return f"\n{findings('notebooks/')}\n\n"


if __name__ == "__main__":
    readme, section = paths.ROOT / "README.md", readme_section()
    text = README_SECTION.sub(lambda _: section, readme.read_text(encoding="utf-8"))
    with replacing(readme) as file:
        file.write_text(text, encoding="utf-8")
