"""`zoo translate`"""

import argparse
from pathlib import Path

from preprocess.errors import InputError
from preprocess.options import add_data_arguments, data_options, names
from zoo.cli.output import say

MARIAN = "Helsinki-NLP/opus-mt-{source}-{target}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a table of comments")
    add("--via", type=names, default=(), metavar="de,fr", help="a round trip through each of these")
    add("--into-english", action="store_true", help="first bring foreign comments into English")
    add("--model", default=MARIAN, help=f"a Marian or T5 hub name or folder (default: {MARIAN})")
    add(
        "--out", type=Path, default=Path("translations"), metavar="DIR", help="default: %(default)s"
    )
    add_data_arguments(parser, labels=False)


def run(args: argparse.Namespace) -> None:
    if not args.via and not args.into_english:
        raise InputError("give --via with languages such as de,fr,es, or --into-english, or both")
    from zoo.translation.files import translate_file

    via, options = [code.lower() for code in args.via], data_options(args)
    translate_file(args.file, options, args.model, via, args.into_english, args.out, say)
