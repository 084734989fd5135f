"""Presidio's speed on the text benchmark's files. Needs presidio-analyzer and spaCy's en_core_web_lg.

usage: presidio.py FILE...

Patterns are timed twice: in its analyzer, with a tokenizer and no model, and as bare recognizers, which
neither read the context nor settle overlaps.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import spacy
import tldextract
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import SpacyNlpEngine


def seconds(analyze: Callable[[str], object], texts: list[str]) -> float:
    analyze("Warm up, Ana.")
    began = time.perf_counter()
    for text in texts:
        analyze(text)
    return time.perf_counter() - began


def main() -> None:
    # Its bundled list of suffixes, so that it fetches none.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    tokenizer = SpacyNlpEngine()
    tokenizer.nlp = {"en": spacy.blank("en")}
    whole, patterns = AnalyzerEngine(), AnalyzerEngine(nlp_engine=tokenizer)
    patterns.registry.remove_recognizer("SpacyRecognizer")
    recognizers = patterns.get_recognizers("en")
    for file in sys.argv[1:]:
        lines = Path(file).read_text(encoding="utf-8").splitlines()
        texts = [json.loads(line)["text"] for line in lines]
        size = sum(len(text.encode()) for text in texts) / 1e3
        each = seconds(lambda text: whole.analyze(text, language="en"), texts) / len(texts) * 1e3
        rate = size / seconds(lambda text: patterns.analyze(text, language="en"), texts)
        bare = size / seconds(
            lambda text: [it.analyze(text, it.supported_entities, None) for it in recognizers], texts
        )
        print(f"{file}: {each:.2f} ms a text; patterns only: {rate:.0f} kB/s, or {bare:.0f} kB/s bare")


if __name__ == "__main__":
    main()
