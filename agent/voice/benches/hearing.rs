//! Measures hearing. Each measure is a run of its own:
//!
//! ```text
//! cargo bench --bench hearing -- MODEL wake FOLDER...    how many recordings wake
//! cargo bench --bench hearing -- MODEL latency FOLDER    closing pause to transcript
//! cargo bench --bench hearing -- MODEL memory FOLDER     an hour of audio at speed
//! cargo bench --bench hearing -- MODEL idle              CPU on the real microphone
//! ```
//!
//! MODEL is a folder of Whisper's weights. `WAKE_NAME` and `THREADS` override the defaults.
//! `make_speech.py` makes synthetic recordings.
#![expect(clippy::disallowed_methods, reason = "`ps` gives the memory in use")]

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use hushgate_voice::{
    Cut, Ear, Focus, Microphone, Pace, Segmenter, Signal, WakeName, Wav, Whisper, convert_weights,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PAUSE: Duration = Duration::from_millis(800);

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|a| a != "--bench")
        .collect();
    let [model, measure, folders @ ..] = arguments.as_slice() else {
        return Err("usage: hearing MODEL wake|latency|memory|idle [FOLDER...]".into());
    };
    let name = std::env::var("WAKE_NAME").map_or(Ok(WakeName::default()), WakeName::try_from)?;
    let threads = std::env::var("THREADS")
        .ok()
        .map(|n| n.parse())
        .transpose()?;
    let whisper = Whisper::load(&convert_weights(Path::new(model))?, threads)?;
    let ear = &mut Ear::new(whisper, name)?;
    match (measure.as_str(), folders) {
        ("wake", [_, ..]) => folders.iter().try_for_each(|folder| wake(ear, folder)),
        ("latency", [folder]) => latency(ear, folder),
        ("memory", [folder]) => memory(ear, folder),
        ("idle", []) => idle(ear),
        _ => Err(format!("no measure {measure} of {} folders", folders.len()).into()),
    }
}

fn wake(ear: &mut Ear, folder: &str) -> Result<()> {
    let (mut woke, mut slept, mut length) = (Vec::new(), Vec::new(), Duration::ZERO);
    let before = cpu_time();
    for path in recordings(folder)? {
        let mut wakes = false;
        for (_, cut) in cuts(&path)? {
            wakes |= ear
                .hear(cut, |_| Focus::Name)?
                .is_some_and(|heard| heard.named);
        }
        length += read(&path)?.length();
        if wakes { &mut woke } else { &mut slept }.push(path);
    }
    println!(
        "{folder}: {} of {} wake, in {:.1} minutes, using {:.0} CPU seconds",
        woke.len(),
        woke.len() + slept.len(),
        length.as_secs_f32() / 60.0,
        (cpu_time() - before).as_secs_f32()
    );
    let (verb, fewer) = if woke.len() < slept.len() {
        ("woke", woke)
    } else {
        ("missed", slept)
    };
    fewer
        .iter()
        .for_each(|path| println!("  {verb}: {}", path.display()));
    Ok(())
}

/// Replays each recording's cuts on the clock at which a microphone would give them.
fn latency(ear: &mut Ear, folder: &str) -> Result<()> {
    for path in recordings(folder)? {
        let mut runs = Vec::new();
        for _ in 0..5 {
            let (mut free_at, mut work, before) = (Duration::ZERO, Duration::ZERO, cpu_time());
            for (time, cut) in cuts(&path)? {
                let started = Instant::now();
                let heard = ear.hear(cut, |_| Focus::Name)?;
                work += started.elapsed();
                free_at = free_at.max(time) + started.elapsed();
                runs.extend(heard.map(|heard| (free_at - time, work, cpu_time() - before, heard)));
            }
        }
        runs.sort_by_key(|run| run.0);
        let (wait, work, cpu, heard) = runs.get(runs.len() / 2).ok_or("a command did not wake")?;
        let length = heard.span.end - heard.span.start;
        println!(
            "{length:.2?} command: transcript {wait:.0?} after the pause ({:.2} of its length); \
             Whisper took {work:.0?}, {cpu:.0?} of CPU: {:?}",
            wait.div_duration_f32(length),
            heard.words
        );
    }
    Ok(())
}

/// One stream of an hour, in which someone speaks every half minute.
fn memory(ear: &mut Ear, folder: &str) -> Result<()> {
    let all = recordings(folder)?
        .iter()
        .map(|path| read(path))
        .collect::<Result<Vec<_>>>()?;
    let (rate, channels) = (all[0].rate, all[0].channels);
    let alike = all
        .iter()
        .filter(|audio| (audio.rate, audio.channels) == (rate, channels));
    let mut segmenter = Segmenter::new(rate, channels, PAUSE)?;
    let (mut time, mut heard) = (Duration::ZERO, 0);
    for (turn, audio) in (1..=120).zip(alike.cycle()) {
        let mut samples = audio.samples.clone();
        samples.resize(30 * rate as usize * channels, 0.0);
        for piece in samples.chunks(rate as usize / 10 * channels) {
            time += Duration::from_millis(100);
            for cut in segmenter.push(piece, time, Pace::Normal)? {
                heard += usize::from(ear.hear(cut, |_| Focus::Name)?.is_some());
            }
        }
        if turn % 20 == 0 {
            println!(
                "minute {}: {:.1} MB resident, {heard} requests",
                turn / 2,
                resident_megabytes()?
            );
        }
    }
    Ok(())
}

fn idle(ear: &mut Ear) -> Result<()> {
    let (mut started, mut before) = (Instant::now(), cpu_time());
    let mut microphone = Microphone::new(Vec::new(), PAUSE, started, Default::default());
    while started.elapsed() < Duration::from_secs(45) {
        for signal in microphone.poll(Pace::default) {
            match signal {
                Signal::Cut(cut) => drop(ear.hear(cut, |_| Focus::Name)?),
                Signal::Fault(fault) => return Err(fault.to_string().into()),
                // Waking the device is paid for once.
                Signal::Live(_) => (started, before) = (Instant::now(), cpu_time()),
                _ => {}
            }
        }
    }
    let share = (cpu_time() - before).div_duration_f32(started.elapsed());
    println!(
        "{:.2}% of one core over {:.0?}",
        share * 100.0,
        started.elapsed()
    );
    Ok(())
}

struct Audio {
    samples: Vec<f32>,
    rate: u32,
    channels: usize,
}

impl Audio {
    fn length(&self) -> Duration {
        Duration::from_secs((self.samples.len() / self.channels) as u64) / self.rate
    }
}

fn read(path: &Path) -> Result<Audio> {
    let mut wav = Wav::open(path)?;
    let mut samples = Vec::new();
    while let Some(more) = wav.next_samples()? {
        samples.extend(more);
    }
    Ok(Audio {
        samples,
        rate: wav.rate(),
        channels: wav.channels(),
    })
}

/// A recording's cuts, each with the time at which it is found.
fn cuts(path: &Path) -> Result<Vec<(Duration, Cut)>> {
    let audio = read(path)?;
    let mut segmenter = Segmenter::new(audio.rate, audio.channels, PAUSE)?;
    let (mut time, mut cuts) = (Duration::ZERO, Vec::new());
    for piece in audio
        .samples
        .chunks(audio.rate as usize / 50 * audio.channels)
    {
        time += Duration::from_millis(20);
        cuts.extend(
            segmenter
                .push(piece, time, Pace::Normal)?
                .into_iter()
                .map(|cut| (time, cut)),
        );
    }
    cuts.extend(segmenter.finish().into_iter().map(|cut| (time, cut)));
    Ok(cuts)
}

fn recordings(folder: &str) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder).map_err(|cause| format!("{folder}: {cause}"))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "wav"));
    paths.sort();
    if paths.is_empty() {
        return Err(format!("{folder} holds no WAV files").into());
    }
    Ok(paths)
}

#[expect(unsafe_code, reason = "the standard library has no CPU clock")]
fn cpu_time() -> Duration {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the pointer is to a live timespec, which the call only writes.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn resident_megabytes() -> Result<f32> {
    let pid = std::process::id().to_string();
    let listed = Command::new("ps")
        .args(["-o", "rss=", "-p", &pid])
        .output()?;
    Ok(String::from_utf8(listed.stdout)?.trim().parse::<f32>()? / 1024.0)
}
