use serde_json::json;

use super::*;
use crate::testing::{Bench, details};

#[tokio::test]
async fn tasks_are_listed_soonest_first_completed_and_deleted() {
    let bench = Bench::new();
    bench.run("task_add", json!({"text": "buy milk"})).await;
    bench
        .run(
            "task_add",
            json!({"text": "renew the\npassport", "due": "2199-07-02"}),
        )
        .await;
    bench
        .run(
            "task_add",
            json!({"text": "ring the vet", "due": "2199-07-01T16:30"}),
        )
        .await;
    let bench = bench.restarted();
    assert_eq!(
        bench.run("task_list", json!({})).await,
        "3. ring the vet (due Mon 1 Jul 2199 at 16:30)\n\
         2. renew the passport (due Tue 2 Jul 2199 at 09:00)\n\
         1. buy milk"
    );

    bench.run("task_complete", json!({"task": 1})).await;
    assert_eq!(
        bench.run("task_list", json!({"done": true})).await,
        "1. buy milk"
    );
    let delete = bench.prepare("task_delete", json!({"task": 3})).await;
    assert_eq!(delete.effects, [Effect::Delete]);
    assert_eq!(
        details(&delete),
        ["Task: ring the vet (due Mon 1 Jul 2199 at 16:30)"]
    );
    bench.perform(&delete).await;
    let card = bench.card("task_list").await.unwrap();
    assert_eq!(card, ["renew the passport (due Tue 2 Jul 2199 at 09:00)"]);
    assert!(
        bench
            .error("task_complete", json!({"task": 3}))
            .await
            .contains("no task 3")
    );
    let past = json!({"text": "a", "due": "2001-01-01T10:00"});
    assert!(bench.error("task_add", past).await.contains("has passed"));
}

#[tokio::test]
async fn what_is_due_is_announced_once_even_after_a_restart() {
    let bench = Bench::new();
    bench
        .run("timer_start", json!({"seconds": 3600, "label": "bread"}))
        .await;
    bench
        .run("task_add", json!({"text": "stretch", "in_minutes": 120}))
        .await;
    bench
        .run("task_add", json!({"text": "done early", "in_minutes": 120}))
        .await;
    bench.run("task_complete", json!({"task": 2})).await;
    let (bench, now) = (bench.restarted(), Utc::now());
    let due_after = |minutes| {
        bench
            .services
            .take_due_at(now + TimeDelta::minutes(minutes))
            .unwrap()
    };
    assert_eq!(due_after(30), [""; 0]);
    assert_eq!(due_after(60), ["Time is up: bread."]);
    let late = due_after(300);
    assert!(
        late.len() == 1 && late[0].starts_with("Reminder: stretch. It was due"),
        "{late:?}"
    );
    assert_eq!(due_after(400), [""; 0]);
}

#[tokio::test]
async fn timers_are_cancelled_by_label_or_latest_first() {
    let bench = Bench::new();
    for label in ["Rice", "eggs", "tea", "toast"] {
        bench
            .run("timer_start", json!({"seconds": 9000, "label": label}))
            .await;
    }
    for (which, reply) in [
        (json!({"label": "rice"}), "Cancelled the timer for Rice."),
        (json!({"label": "soup"}), "No such timer is running."),
        (json!({}), "Cancelled the timer for toast."),
        (
            json!({"all": true}),
            "Cancelled the timer for tea.\nCancelled the timer for eggs.",
        ),
    ] {
        assert_eq!(bench.run("timer_cancel", which).await, reply);
    }
    assert_eq!(
        bench.run("timer_list", json!({})).await,
        "No timer is running."
    );
}

#[tokio::test]
async fn a_timer_that_nobody_would_announce_says_so() {
    let bench = Bench::new();
    let start = || bench.run("timer_start", json!({"seconds": 90}));
    assert!(start().await.contains("only while `hushgate` is listening"));
    let _listening = bench.services.keep_time().unwrap();
    assert_eq!(start().await, "Timer set for 1 minute 30 seconds.");
}
