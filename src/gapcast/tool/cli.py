"""The `gapcast` command. Heavy imports wait inside the commands, so that --help answers at once."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from inspect import Parameter, Signature, signature
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

import gapcast
from gapcast.atomic import replacing, unwinding_on_sigterm

if TYPE_CHECKING:
    import pandas as pd

PLOT_FORMATS = (".png", ".svg", ".pdf")
# Names that promise something other than CSV.
OTHER_FORMATS = (
    ".xlsx .xlsm .xls .ods .tsv .parquet .pq .feather .arrow .orc .json .jsonl .xml .html .nc .h5 .hdf .hdf5 .zarr "
    ".pkl .pickle .npy .npz .mat .rds .rdata .dta .sav .db .sqlite .gz .bz2 .xz .zst .zip .jpg .jpeg .png .svg .pdf"
)


def examples(*commands: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  gapcast {command}" for command in commands)


def option(metavar: str, text: str, *names: str, **limits: Any) -> Any:
    return Option(*names, metavar=metavar, help=text, **limits)


Plot = Annotated[Path | None, option("OUT.png", "Also draw the result, as .png, .svg or .pdf.")]
Together = Annotated[bool, Option("--together", help="Let the columns inform each other.")]
Level = Annotated[float, option("SHARE", "The share of true values that the intervals should hold.")]
Text, Texts = str | None, list[str] | None

# The keywords of `gapcast.read`, which every command takes.
READING = {
    "columns": (Texts, option("NAME", "A column, by name or position from 1; repeatable. Default: all.", "--column")),
    "time": (Text, option("NAME[,NAME]", "The time's columns from the year down, or 'none' for row order.")),
    "missing": (Texts, option("VALUE", "A word or number that stands for no reading; repeatable.")),
    "keep": (Texts, option("VALUE", "A number that looks like a missing code but is a reading.")),
    "date_format": (Text, option("FORMAT", "How dates are written, such as %d/%m/%Y.")),
    "step": (Text, option("STEP", "Move readings onto a grid such as 15min, 1D or month.", "--step")),
    "latest": (bool, Option("--latest", help="With --step, keep the last of the readings that meet.")),
    "timezone": (Text, option("ZONE", "The zone of times that follow daylight saving, such as Europe/Berlin.")),
    "decimal": (Text, option("MARK", "The decimal mark: . or ,")),
    "censored": (Literal["limit", "half", "missing"] | None, Option(help="What to take for a value such as <0.5.")),
    "by": (Texts, option("NAME", "A column that names each row's station or series; repeatable.")),
    "separator": (Text, option("CHAR", "The character between cells, or tab or space.")),
    "encoding": (Text, option("NAME", "The text's encoding, such as cp1250.")),
    "sheet": (Text, option("NAME", "The workbook's sheet.")),
    "skip": (int | None, option("LINES", "Pass over so many lines at the top.", min=0)),
    "quantity": (Text, option("KIND", "level, amount, counter, angle or class. Default: told from the readings.")),
}


@dataclass
class Job:
    """What every command is told."""

    reading: dict[str, Any]
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table as text or as an .xlsx workbook.")]
    output: Annotated[Path | None, option("OUT.csv", "Write here, not to standard output.", "--output", "-o")] = None
    low: Annotated[float | None, option("VALUE", "No estimate goes below this.", "--min")] = None
    high: Annotated[float | None, option("VALUE", "No estimate goes above this.", "--max")] = None
    seed: Annotated[int, option("N", "The same seed gives the same answer.")] = 0

    def read(self, plot: Path | None = None, gaps: Path | None = None) -> "pd.DataFrame":
        check_outputs(self.file, self.output, plot, gaps)
        frame = gapcast.read(self.file, **self.reading)
        tell(frame.attrs["understood"] + "\n")
        return frame

    @property
    def modelling(self) -> dict[str, Any]:
        """The keywords that every command passes on."""
        return {"quantity": self.reading["quantity"] or "auto", "bounds": pair(self.low, self.high), "seed": self.seed}


app = typer.Typer(
    help="Fill and forecast time series with gaps, straight from an agency's, a logger's or a spreadsheet's file.",
    epilog=examples(
        "fill gauge.csv -o filled.csv --plot filled.png",
        "forecast gauge.csv --column stage --horizon 14",
        "compare gauge.csv --column stage",
        "fill --help",
    ),
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
)


def show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"gapcast {version('gapcast')}")
        raise typer.Exit


@app.callback()
def common(
    version: Annotated[
        bool, Option("--version", callback=show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Options that belong to no command."""


def command(*usage: str) -> Callable[[Callable[..., None]], None]:
    """Register a function of a Job and its own options. typer reads a signature, so the shared options join that."""

    def register(function: Callable[..., None]) -> None:
        own, shared = (list(signature(each).parameters.values())[1:] for each in (function, Job))
        reading = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, declaration])
            for name, (kind, declaration) in READING.items()
        ]

        def run(**given: Any) -> None:
            job = Job({name: given.pop(name) for name in READING}, *(given.pop(each.name) for each in shared))
            function(job, **given)

        options = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in (*own, *shared, *reading)]
        run.__signature__ = Signature(options)  # type: ignore[attr-defined]
        app.command(function.__name__, help=function.__doc__, epilog=examples(*usage))(run)

    return register


@command(
    "fill gauge.csv -o filled.csv --plot filled.png",
    "fill logger.dat --column AirT --max-gap 6h --no-ends",
    "fill rain.csv --totals month -o monthly.csv --gaps gaps.csv",
    "fill monthly.txt --time 1,2 --column 5 --missing=-1",
    "fill stations.xlsx --together --date-format %d/%m/%Y",
)
def fill(
    job: Job,
    plot: Plot = None,
    method: Annotated[str, option("NAME", "auto, zero, previous, or another that 'compare' lists.")] = "auto",
    max_gap: Annotated[str | None, option("N", "Leave gaps longer than N steps, or a time such as 6h, empty.")] = None,
    no_ends: Annotated[bool, Option("--no-ends", help="Fill only between a column's first and last reading.")] = False,
    together: Together = False,
    gaps: Annotated[Path | None, option("OUT.csv", "Also list the gaps, each with its expected error.")] = None,
    totals: Annotated[str | None, option("PERIOD", "Write sums by day, week, month, quarter or year instead.")] = None,
    level: Level = 0.9,
) -> None:
    """Fill the gaps.

    Writes CSV with one row a step: time, NAME, NAME_lower, NAME_upper and NAME_filled for each column.
    With --totals, one row a column and period: column, time, total, lower, upper, share_filled and steps.
    """
    from gapcast.tool.api.totals import count_by_period

    filling = fill_keywords(job.reading, method=method, max_gap=max_gap, no_ends=no_ends)
    frame = job.read(plot, gaps)
    if totals is not None:
        count_by_period(frame.index, totals)  # refuse a wrong period before the work
    result = gapcast.fill(frame, level=level, together=together, **filling, **job.modelling)
    table = result.to_frame(rounded=True) if totals is None else result.totals(totals, rounded=True)
    if gaps:
        write(shortened(result.gaps).set_index("column"), gaps)
    deliver(result, table, job.output, plot)


@command(
    "forecast gauge.csv --horizon 14 --plot outlook.png",
    "forecast sales.xlsx --column units --horizon 12 --level 0.8 --min 0 -o outlook.csv",
)
def forecast(
    job: Job,
    horizon: Annotated[int, option("N", "How many steps to forecast after the last row.", min=1)],
    plot: Plot = None,
    method: Annotated[str, option("NAME", "auto, fi-gem or rmd-fse.")] = "auto",
    level: Level = 0.9,
) -> None:
    """Forecast the next steps.

    Writes CSV with one row a future step: time, NAME, NAME_lower and NAME_upper for each column.
    """
    result = gapcast.forecast(job.read(plot), horizon, method=method, level=level, **job.modelling)
    deliver(result, result.to_frame(rounded=True), job.output, plot)


@command("compare gauge.csv --column stage", "compare stations.csv --together -o errors.csv")
def compare(job: Job, together: Together = False) -> None:
    """Rank the fill-in methods on readings hidden for the purpose.

    Writes CSV with one row a column and method, best first: column, method, rmse, mae and count.
    """
    write(shortened(gapcast.compare(job.read(), together=together, **job.modelling)), job.output)


def pair(low: float | None, high: float | None) -> tuple[float | None, float | None] | None:
    return None if low is None and high is None else (low, high)


def fill_keywords(reading: dict[str, Any], *, method: str, max_gap: str | None, no_ends: bool) -> dict[str, Any]:
    """What these options mean to `gapcast.fill`. The method may also change the `reading`."""
    if method == "previous":
        reading["latest"] = True
    return {"method": method, "max_gap": gap_limit(max_gap), "ends": not no_ends}


def gap_limit(text: str | None) -> int | str | None:
    if text and text.startswith("-"):
        raise typer.BadParameter(f"--max-gap takes a count of steps or a duration such as 6h, not {text!r}")
    return int(text) if text and text.isdecimal() else text


def shortened(table: "pd.DataFrame") -> "pd.DataFrame":
    """With its errors to five significant digits."""
    errors = table.filter(["rmse", "mae", "expected_error"])
    return table.assign(**errors.map(lambda error: float(f"{error:.5g}")))


def tell(message: object) -> None:
    print(message, file=sys.stderr)


def check_outputs(file: Path, output: Path | None, plot: Path | None, gaps: Path | None) -> None:
    """Refuse now what would otherwise fail, or do harm, after the work is done."""
    if plot and plot.suffix.lower() not in PLOT_FORMATS:
        raise ValueError(f"--plot takes a name that ends in {', '.join(PLOT_FORMATS)}, not {plot.name!r}")
    for table in filter(None, (output, gaps)):
        if table.suffix.lower() in OTHER_FORMATS.split():
            raise ValueError(f"the output is CSV, so it cannot be named {table.name!r}")
    if gaps and str(gaps) == "-":
        raise ValueError("--gaps takes the name of a file")
    named = {option: path for option, path in {"--output": output, "--plot": plot, "--gaps": gaps}.items() if path}
    for one, other in combinations(named, 2):
        if named[one].resolve() == named[other].resolve():
            raise ValueError(f"{one} and {other} name the same file")
    for path in named.values():
        if path.exists() and file.exists() and path.samefile(file):
            raise ValueError(f"{str(path)!r} is the input, which is never overwritten; choose another name")
        if path.is_dir():
            raise ValueError(f"{str(path)!r} is a folder; give the name of a file")
        if not path.parent.is_dir():
            raise ValueError(f"there is no folder {str(path.parent)!r} to write to")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise ValueError(f"there is no permission to write {str(path)!r}")


def deliver(
    result: "gapcast.Filled[Any] | gapcast.Forecast[Any]", table: "pd.DataFrame", output: Path | None, plot: Path | None
) -> None:
    tell(result)
    if plot:
        with replacing(plot) as draft:
            result.plot().savefig(draft, format=plot.suffix[1:].lower(), dpi=150)
    write(table, output)


def write(frame: "pd.DataFrame", output: Path | None) -> None:
    from gapcast.tool.files.writing import print_csv, write_csv

    if output and str(output) != "-":
        write_csv(frame, output)
        return
    # CSV is UTF-8 whatever the terminal's locale.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    print_csv(frame, sys.stdout)
    sys.stdout.flush()


@unwinding_on_sigterm()
def main(arguments: list[str] | None = None) -> int:
    """Run a command. A user's mistake ends in one line and a status of 1, or of 2 if it is in the command itself."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        return app(arguments or ["--help"], prog_name="gapcast", standalone_mode=False) or 0
    except typer.TyperException as error:
        message, status = error.format_message(), 2
    except OSError as error:
        message, status = f"{error.filename!r}: {error.strerror}" if error.filename else str(error), 1
    except MemoryError:
        message, status = "there is not enough memory; choose fewer columns or a longer step", 1
    except ValueError as error:
        message, status = str(error), 1
    tell("gapcast: " + " ".join(message.splitlines()))
    return status
