//! The real embedding model. `make test` downloads it.

use std::path::PathBuf;

use hushgate_bert::{Embedder, Result};

fn model() -> Result<Embedder> {
    let default = || {
        std::env::home_dir()
            .unwrap_or_default()
            .join(".cache/hushgate-build/models")
    };
    let models = std::env::var_os("HUSHGATE_MODELS").map_or_else(default, PathBuf::from);
    Embedder::open(&models.join("sentence-transformers--all-MiniLM-L6-v2"))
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
