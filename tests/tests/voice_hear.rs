//! `hushgate hear`: recordings through the microphone's pipeline.

#![expect(clippy::unwrap_used, reason = "test support fails a test by panicking")]

use std::path::Path;

use hushgate_tests::audio::{STRANGER, USER, speech};
use hushgate_tests::product::Product;
use serde_json::Value;

fn product(settings: &str) -> Product {
    Product::new().config(&format!("[voice]\nthreads = 1\n{settings}"))
}

fn hear(product: &Product, files: &[&Path]) -> Vec<Value> {
    let files = files.iter().map(|file| file.to_str().unwrap());
    let arguments: Vec<&str> = ["hear", "--json"].into_iter().chain(files).collect();
    product.run(&arguments).exits(0).json_lines()
}

fn words(text: &Value) -> String {
    let text = text.as_str().unwrap().to_lowercase();
    text.replace(|c: char| c.is_ascii_punctuation(), "")
}

/// Joins recordings with this many seconds of silence after each, as quiet 24-bit stereo at 44.1 kHz.
fn join(parts: &[(&Path, f32)], target: &Path) {
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: 44_100,
        bits_per_sample: 24,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(target, spec).unwrap();
    for (path, seconds) in parts {
        let mut reader = hound::WavReader::open(path).unwrap();
        assert_eq!(reader.spec().sample_rate, 22_050);
        let silence = std::iter::repeat_n(0, (seconds * 22_050.0) as usize);
        for sample in reader.samples::<i32>().map(Result::unwrap).chain(silence) {
            (0..4).for_each(|_| writer.write_sample(sample * 16).unwrap());
        }
    }
    writer.finalize().unwrap();
}

#[test]
fn the_name_wakes_only_at_the_start_and_the_request_is_whole() {
    let product = product("");
    let paused = product.user_home().join("paused.wav");
    let parts = [
        (&*speech(USER, "Hey Jarvis."), 2.0),
        (&speech(USER, "Close the window,"), 0.35),
        (&speech(USER, "but not the calendar."), 0.0),
    ];
    join(&parts, &paused);
    let heard = hear(
        &product,
        &[
            &speech(USER, "Jarvis, open my calendar."),
            &paused,
            &speech(USER, "I told Jarvis to open my calendar."),
            &speech(STRANGER, "Travis, open my calendar."),
        ],
    );
    let wakes: Vec<_> = heard
        .iter()
        .map(|line| line["wake"].as_bool().unwrap())
        .collect();
    assert_eq!(wakes, [true, true, false, false], "{heard:?}");
    assert_eq!(words(&heard[0]["request"]), "open my calendar");
    assert_eq!(
        words(&heard[1]["request"]),
        "close the window but not the calendar"
    );
    assert_eq!(heard[1]["file"], paused.to_str().unwrap());
    assert_eq!(
        words(&heard[2]["text"]),
        "i told jarvis to open my calendar"
    );
}

#[test]
fn a_rare_name_works_and_replaces_the_default() {
    let heard = hear(
        &product("name = 'Zephyrine'"),
        &[
            &speech(USER, "Hey Zephyrine, open my calendar."),
            &speech(STRANGER, "Jarvis, open my calendar."),
        ],
    );
    assert_eq!(words(&heard[0]["request"]), "open my calendar");
    assert_eq!(heard[1]["wake"], false);
}

#[test]
fn a_broken_file_is_named_and_the_others_are_still_heard() {
    let product = product("");
    std::fs::write(product.user_home().join("notes.wav"), "not a sound at all").unwrap();
    let silence = product.user_home().join("silence.wav");
    let spec = hound::WavReader::open(speech(USER, "Hey Jarvis."))
        .unwrap()
        .spec();
    let mut writer = hound::WavWriter::create(&silence, spec).unwrap();
    (0..50_000).for_each(|_| writer.write_sample(0_i16).unwrap());
    writer.finalize().unwrap();

    let ran = product
        .run(&["hear", "--json", "notes.wav", "gone.wav", "silence.wav"])
        .exits(1);
    let ran = ran
        .says("notes.wav: it is not a WAV file")
        .says("gone.wav: it cannot be read");
    let expected =
        serde_json::json!({ "file": "silence.wav", "wake": false, "text": "", "request": null });
    assert_eq!(ran.json_lines(), [expected]);
}

#[test]
fn a_model_that_is_missing_or_damaged_is_named() {
    let recording = speech(USER, "Hey Jarvis.");
    let arguments = ["hear", recording.to_str().unwrap()];
    let product = product("model = 'own.bin'");
    product.run(&arguments).exits(2).says("own.bin");
    product.write("own.bin", "not weights");
    product
        .run(&arguments)
        .exits(1)
        .says("not a ggml Whisper file");
}

#[test]
fn the_words_offered_after_a_mishearing_are_heard_in_both_voices() {
    for voice in [USER, STRANGER] {
        let heard = hear(
            &product(""),
            &[&speech(voice, "Go ahead."), &speech(voice, "Cancel.")],
        );
        let heard: Vec<_> = heard.iter().map(|line| words(&line["text"])).collect();
        assert_eq!(heard, ["go ahead", "cancel"], "{voice}");
    }
}

#[test]
fn set_is_told_from_said_by_what_follows() {
    let said = [
        "Jarvis set a reminder for noon.",
        "Jarvis said a lot of things.",
    ];
    let [call, report] = said.map(|text| speech(USER, text));
    let heard = hear(&product(""), &[&call, &report]);
    assert_eq!(words(&heard[0]["request"]), "set a reminder for noon");
    assert_eq!(heard[1]["wake"], false);
}
