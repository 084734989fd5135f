"""Presidio's speed on the text benchmark's files. Needs presidio-analyzer and spaCy's en_core_web_lg.

usage: presidio.py FILE...
"""

import json
import sys
import time
from pathlib import Path

import tldextract
from presidio_analyzer import AnalyzerEngine, PatternRecognizer


def main() -> None:
    # Its bundled list of suffixes, so that it fetches none.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    engine = AnalyzerEngine()
    engine.analyze("Warm up, Ana.", language="en")
    recognizers = engine.get_recognizers("en")
    patterns = [it for it in recognizers if isinstance(it, PatternRecognizer) or "Phone" in it.name]
    for file in sys.argv[1:]:
        lines = Path(file).read_text(encoding="utf-8").splitlines()
        texts = [json.loads(line)["text"] for line in lines]
        began = time.perf_counter()
        for text in texts:
            engine.analyze(text, language="en")
        between = time.perf_counter()
        for text in texts:
            for recognizer in patterns:
                recognizer.analyze(text, recognizer.supported_entities, None)
        rate = sum(len(text.encode()) for text in texts) / (time.perf_counter() - between) / 1e3
        each = (between - began) / len(texts) * 1e3
        print(f"{file}: {each:.2f} ms a text; patterns only: {rate:.0f} kB/s")


if __name__ == "__main__":
    main()
