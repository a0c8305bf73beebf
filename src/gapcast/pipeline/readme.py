"""Write the verdicts into the README. `python -m gapcast.pipeline.readme`."""

import re

import pandas as pd

from gapcast.atomic import replacing
from gapcast.study import paths
from gapcast.study.summary import KEY, glance, tally

README_SECTION = re.compile(r"(?<=<!-- verdicts -->\n).*(?=<!-- /verdicts -->)", re.DOTALL)


def readme_section(claims: pd.DataFrame) -> str:
    """What the sources themselves claim; our further questions stay in the overview."""
    claimed = claims[claims["claimed"] & (claims["notebook"].str[:2] <= paths.LAST_NOTEBOOK)]
    claimed = claimed.fillna({"outcome_over": "", "decided_by": ""})
    own = claimed["source"].str.startswith("Chiewchanwattana")
    tables = [
        f"**{name}.** Of {len(rows)} outcomes, {tally(rows)}.\n\n{glance(rows, lambda r: f'notebooks/{r.notebook}.ipynb')}"
        for name, rows in {"The dissertation": claimed[own], "The companion papers": claimed[~own]}.items()
    ]
    return "\n" + "\n\n".join([*tables, KEY]) + "\n\n"


if __name__ == "__main__":
    readme, section = paths.ROOT / "README.md", readme_section(pd.read_csv(paths.result("claims.csv")))
    with replacing(readme) as file:
        file.write_text(README_SECTION.sub(lambda _: section, readme.read_text(encoding="utf-8")), encoding="utf-8")
