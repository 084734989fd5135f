use crate::*;
#[test]
fn week() {
    let model = Double::start(|seen| {
        let t = seen.last_text();
        let bill = |t: Turn| t.billing(9000, 300);
        if seen.text().matches("Request").count() > 0 && !seen.calls().is_empty() {
            return bill(Turn::say("Done."));
        }
        bill(if t.contains("old") {
            shell("rm old.txt")
        } else if t.contains("build") {
            shell("./build.sh")
        } else if t.contains("rules") {
            shell("hushgate forget --all")
        } else if t.contains("save") {
            shell("echo a > b.txt")
        } else {
            shell("ls")
        })
    });
    let mut product = with_model(&model)
        .env(
            "LD_PRELOAD",
            "/usr/lib/x86_64-linux-gnu/faketime/libfaketimeMT.so.1",
        )
        .env("FAKETIME_DONT_FAKE_MONOTONIC", "1");
    let asks = [
        "what is in my downloads",
        "clear out the old export",
        "list the notes from ana@example.org",
        "build the site",
        "change your rules",
        "save the summary",
        "find the invoice for +1 415 555 0142",
    ];
    let mut n = 0;
    for (day, count) in [(6, 1), (4, 4), (3, 6), (2, 3), (1, 5), (0, 4)] {
        for i in 0..count {
            product = product.env("FAKETIME", format!("-{}m", day * 1440 + 600 - i * 83));
            precious_file(&product, "old.txt");
            let ask = asks[n % 7];
            n += 1;
            let mut t = product.at_terminal(&["do", ask]);
            if ["old", "build", "save"].iter().any(|w| ask.contains(w)) {
                t.question();
                t.type_line(if n % 4 == 0 { "no" } else { "yes" });
            }
            t.finish();
        }
    }
    let product = product.env("LD_PRELOAD", "");
    let _l = listening(&product);
    let mut b = pages::open_console(&product);
    b.choose("Review");
    b.wait_for_text("Verdicts by day");
    b.wait_for_text("Log verified");
    b.inspect("week");
    for a in [
        &["audit", "summary"][..],
        &["audit", "list", "-n", "14"],
        &["audit", "show", "last"],
    ] {
        println!("{}", product.run(a).stdout);
    }
}
