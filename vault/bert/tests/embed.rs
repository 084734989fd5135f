//! The real embedding model. `make test` downloads it.

use std::path::PathBuf;

use hushgate_bert::{Embedder, Result};

fn folder() -> PathBuf {
    let default = || {
        std::env::home_dir()
            .unwrap_or_default()
            .join(".cache/hushgate-build/models")
    };
    let models = std::env::var_os("HUSHGATE_MODELS").map_or_else(default, PathBuf::from);
    models.join("sentence-transformers--all-MiniLM-L6-v2")
}

fn model() -> Result<Embedder> {
    Embedder::open(&folder())
}

fn similarity(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

#[test]
fn texts_that_mean_the_same_lie_close() -> Result<()> {
    let vectors = model()?.embed(&[
        "Where did I leave the car?",
        "I parked on level three",
        "The soup needs salt",
    ])?;
    let (near, far) = (
        similarity(&vectors[0], &vectors[1]),
        similarity(&vectors[0], &vectors[2]),
    );
    assert!(near > far + 0.2, "{near} {far}");
    Ok(())
}

#[test]
fn a_text_gives_the_same_vector_alone_and_packed_with_others() -> Result<()> {
    let bert = model()?;
    let long = "far longer than the model can read ".repeat(100);
    let texts = [
        "one two",
        "",
        &long,
        "red green",
        "a rather longer sentence than those",
    ];
    for (text, packed) in texts.iter().zip(bert.embed(&texts)?) {
        assert!(
            (similarity(&packed, &bert.embed(&[text])?[0]) - 1.0).abs() < 1e-4,
            "{text}"
        );
    }
    Ok(())
}

#[test]
fn weights_that_do_not_fit_their_settings_are_named() -> std::io::Result<()> {
    let own = tempfile::tempdir()?;
    for file in ["vocab.txt", "model.safetensors"] {
        std::os::unix::fs::symlink(folder().join(file), own.path().join(file))?;
    }
    let settings = std::fs::read_to_string(folder().join("config.json"))?;
    for (from, to, cause) in [
        (
            ": 1536",
            ": 1024",
            "intermediate.dense.weight does not have the shape",
        ),
        (
            ": 384",
            ": 192",
            "position_embeddings.weight does not have the shape",
        ),
        (": 384", ": 385", "its heads do not divide its width"),
    ] {
        std::fs::write(own.path().join("config.json"), settings.replace(from, to))?;
        let embedded = Embedder::open(own.path()).and_then(|it| it.embed(&["one"]));
        let error = embedded.err().map(|it| it.to_string()).unwrap_or_default();
        assert!(error.contains(cause), "{error}");
    }
    Ok(())
}

#[test]
fn a_vector_is_the_one_that_onnx_runtime_gives() -> Result<()> {
    // Every 96th number, from the ONNX file in the model's own repository.
    let wanted = [0.053_388_9, 0.007_980_9, 0.006_305_2, -0.037_326_1];
    let vectors = model()?.embed(&["Where did I leave the car?"])?;
    for (got, wanted) in vectors[0].iter().step_by(96).zip(wanted) {
        assert!((got - wanted).abs() < 1e-5, "{got} {wanted}");
    }
    Ok(())
}
