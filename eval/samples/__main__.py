"""Write the sample reports: `python -m eval.samples --font wqy-microhei.ttc`."""

import argparse
from decimal import Decimal
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from eval.samples import books, layout

HERE = Path(__file__).parent


def with_separators(value: object) -> object:
    return f"{value:,}" if isinstance(value, Decimal) else value


def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(HERE),
        undefined=StrictUndefined,
        finalize=with_separators,
        line_statement_prefix="%%",
        keep_trailing_newline=True,
    )
    environment.globals.update(
        figures={path.stem: books.load(path) for path in (HERE / "figures").glob("*.csv")},
        between=books.between,
        divide=books.divide,
        percent=books.percent,
        growth=books.growth,
        decimal=Decimal,
    )
    environment.filters["decimal"] = Decimal
    return environment


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m eval.samples", description="Write the sample reports.")
    parser.add_argument(
        "--font", type=Path, required=True, help="a Chinese TrueType font; the shipped reports use WenQuanYi Micro Hei"
    )
    parser.add_argument("--out", type=Path, default=HERE.parents[1] / "tieout" / "samples", help="folder to write to")
    arguments = parser.parse_args()

    layout.use_chinese_font(arguments.font)
    arguments.out.mkdir(parents=True, exist_ok=True)
    environment = templates()
    for report in sorted((HERE / "reports").glob("*.j2")):
        target = arguments.out / f"{report.stem}.pdf"
        layout.typeset(environment.get_template(f"reports/{report.name}").render(), target)
        print(target)


if __name__ == "__main__":
    main()
