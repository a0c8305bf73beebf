"""Write the verdicts into the README. `python -m gapcast.pipeline.readme`."""

import re

import pandas as pd

from gapcast.atomic import replacing
from gapcast.study import paths
from gapcast.study.output import listing
from gapcast.study.summary import KEY, glance, tally, total

README_SECTION = re.compile(r"(?<=<!-- verdicts -->\n).*(?=<!-- /verdicts -->)", re.DOTALL)


def readme_section(claims: pd.DataFrame) -> str:
    """What the sources themselves claim; our further questions stay in the overview."""
    claimed = claims[claims["claimed"] & (claims["notebook"].str[:2] <= paths.LAST_NOTEBOOK)]
    claimed = claimed.fillna({"outcome_over": "", "decided_by": ""})
    own = claimed["source"].str.startswith("Chiewchanwattana")
    thesis, companions = (
        glance(rows, lambda row: f"notebooks/{row.notebook}.ipynb") for rows in (claimed[own], claimed[~own])
    )
    verdicts = listing(f"{count} {verdict}" for verdict, count in claimed[own]["verdict"].value_counts().items())
    signs = total(claimed.loc[claimed["claim"].str.endswith("beats-members"), "criterion"])
    alone = pd.read_csv(paths.result("04_rmd_fse_single_network.csv"))
    lead = (
        f"Of the dissertation's {own.sum()} outcomes, one for each claim and series, **{tally(claimed[own])}**. "
        f"Our main reading alone gives {verdicts}. The source's criterion for its forecasters gives {signs}, though "
        f"RMD-FSE keeps a single network in {alone['share'].max():.0%} of the runs on "
        f"{alone['series'][alone['share'].idxmax()].lower()}."
    )
    folded = f"<details><summary>The companion papers' claims</summary>\n\n{companions}\n\n</details>"
    return "\n" + "\n\n".join([lead, thesis, KEY, folded]) + "\n\n"


if __name__ == "__main__":
    readme, section = paths.ROOT / "README.md", readme_section(pd.read_csv(paths.result("claims.csv")))
    with replacing(readme) as file:
        file.write_text(README_SECTION.sub(lambda _: section, readme.read_text(encoding="utf-8")), encoding="utf-8")
