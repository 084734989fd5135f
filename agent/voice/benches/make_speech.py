"""Makes the benchmark's synthetic speech with Piper.

    make_speech.py OUT VOICE.onnx... [--minutes 20] [--name Jarvis] [--seed 1]

OUT/calls holds requests that open with the name, OUT/talk holds talk that never addresses it, and
OUT/commands holds requests of about three seconds. Pitch, pace, level and noise vary by the seed.
"""

import argparse
import random
import wave
from pathlib import Path

import numpy as np
import onnxruntime
from piper import PiperVoice, SynthesisConfig

CALLS = ["{name}.", "Hey {name}.", "{name}, {request}.", "Hey {name}, {request}.", "Okay {name}, {request}."]
REQUESTS = [
    "open my calendar",
    "scroll down a little",
    "read me the last mail",
    "what is the weather tomorrow",
    "remind me to water the plants",
]
COMMANDS = [
    "reply to the last mail and say that I will be late",
    "open the calendar and show me next Tuesday morning",
    "add a task to buy some milk and bread after work",
]
# Half of the talk opens with something that sounds a little like "Jarvis".
NEAR = [
    "Travis,", "Hey Travis,", "Charles,", "Marvin,", "Davis said", "Harvey,", "Hey Doris,", "Jasmine,",
    "Nervous or not,", "Service was slow, and", "Harvest is over, so", "Java is fine, but", "Jars aside,",
    "Justice aside,", "George is sure", "Garbage day is Monday, and", "Drivers say", "Just this once,",
    "Obviously", "Carve this, since", "Chavez wrote that", "Hey Marcus,", "Janice,", "Elvis knew",
]  # fmt: skip
OPENINGS = [
    "", "I think", "Apparently", "Hey,", "Okay, so", "Last week", "To be honest,", "She told me",
    "Yes,", "According to the paper,", "Well,", "Every morning", "Did you hear that",
]  # fmt: skip
SUBJECTS = [
    "the new manager", "my sister", "our neighbour", "the night nurse", "a man from the council",
    "the whole team", "nobody here", "the bus driver", "her old teacher", "the committee",
]  # fmt: skip
DEEDS = [
    "painted the kitchen yellow", "missed the early train", "wants to open a bakery",
    "sent the invoice twice", "found a wallet in the park", "never answers the phone",
    "moved the meeting to Friday", "deleted all the photos", "planted forty apple trees",
    "asked for a second opinion", "fixed the garden gate", "is learning to play the cello",
]  # fmt: skip
ENDINGS = [".", " again.", " before the holidays.", ", which surprised us all.", ", and then went home."]


def load(path):
    voice = PiperVoice.load(path)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    voice.session = onnxruntime.InferenceSession(path, options)
    return voice


def speak(voice, text, chance, path, vary=True):
    """Writes one recording, and returns how many seconds of speech it holds."""
    pitch = chance.uniform(0.88, 1.14) if vary else 1
    config = SynthesisConfig(length_scale=pitch * chance.uniform(0.9, 1.15) if vary else 1)
    speech = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text, config)])
    rate = round(voice.config.sample_rate * pitch / 50) * 50
    audio = np.pad(speech, (rate // 2, rate))
    noise = np.random.default_rng(chance.getrandbits(32)).normal(size=len(audio))
    audio += noise * speech.std() * 10 ** (-chance.uniform(15, 40) / 20)
    audio *= chance.uniform(0.05, 0.9) / np.abs(audio).max()
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((audio * 32767).astype("<i2").tobytes())
    return len(speech) / rate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("voices", nargs="+")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--name", default="Jarvis")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    onnxruntime.set_seed(args.seed)
    chance = random.Random(args.seed)
    voices = [load(path) for path in args.voices]

    for index in range(30):
        text = CALLS[index % len(CALLS)].format(name=args.name, request=chance.choice(REQUESTS))
        speak(chance.choice(voices), text, chance, args.out / f"calls/{index:02}.wav")
    for index, command in enumerate(COMMANDS):
        path = args.out / f"commands/{index}.wav"
        speak(voices[index % len(voices)], f"{args.name} {command}.", chance, path, vary=False)
    seconds, lines = 0, []
    while seconds < args.minutes * 60:
        opening = chance.choice(chance.choice([NEAR, OPENINGS]))
        text = f"{opening} {chance.choice(SUBJECTS)} {chance.choice(DEEDS)}{chance.choice(ENDINGS)}".strip()
        seconds += speak(chance.choice(voices), text, chance, args.out / f"talk/{len(lines):03}.wav")
        lines.append(f"{len(lines):03} {text}\n")
    (args.out / "talk.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
