use super::*;

/// The steps as the table would write them.
fn read(request: &str, mode: Mode) -> String {
    let step = |Command { tool, arguments }| {
        let arguments = arguments.as_object().unwrap().iter();
        arguments.fold(tool, |all, (name, value)| {
            format!("{all} {name}={}", value.to_string().replace('"', ""))
        })
    };
    parse(request, mode).map_or("model".into(), |steps| {
        Vec::from_iter(steps.into_iter().map(step)).join("; ")
    })
}

fn assert_reads(mode: Mode, cases: &str) {
    let cases = cases
        .lines()
        .filter_map(|line| line.trim().split_once(" => "));
    let wrong: Vec<_> = cases
        .filter(|(request, steps)| read(request, mode) != *steps)
        .map(|(request, _)| format!("{request} => {}", read(request, mode)))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn commands_are_read_as_typed_and_as_whisper_writes_them() {
    assert_reads(
        Mode::Asked,
        r#"
        Open Notes. => open_app name=Notes
        please launch the Mail app => open_app name=Mail
        go to example dot com => open_url url=https://example.com
        open my-site.org/a?b=1 => open_url url=https://my-site.org/a?b=1
        open localhost:8080 => open_url url=http://localhost:8080
        open file:///tmp/a.html => open_url url=file:///tmp/a.html
        Click on Send, please. => click label=Send
        press Reply all => click label=Reply all
        click Buy now => click label=Buy now
        click Save and close => click label=Save; arrange how=close
        click "Save and close" => click label=Save and close
        double-click “a.txt” => click label=a.txt count=2
        right click Inbox => click label=Inbox button=right
        Show me the Edit menu. => click label=Edit
        Click 12. => click number=12
        click twenty-one => click number=21
        press Command Shift T => key keys=cmd+shift+t
        press cmd+- => key keys=cmd+-
        hit the enter key => key keys=return
        press shift page down => key keys=shift+pagedown
        Could you press tab three times, please? => key keys=tab; key keys=tab; key keys=tab
        Scroll down a bit. => scroll direction=down
        go to the third tab => key keys=cmd+3
        snap this window to the left => arrange how=left
        choose Export from the File menu => click label=File; click label=Export
        open my downloads folder => file_open path=~/Downloads
        type Salt and pepper, please! => type_text text=Salt and pepper, please!
        type -5 - 3 => type_text text=-5 - 3
        type "a b and click c" => type_text text=a b and click c
        type I will eat and go back => type_text text=I will eat and go back
        type On my way, then press enter => type_text text=On my way; key keys=return
        type set a timer for 5 minutes => type_text text=set a timer for 5 minutes
        replace Tuesday with next Friday => select phrase=Tuesday; dictate text=next Friday; select which=back
        select the last two words => select which=previous unit=word count=2
        Oops, undo it, please => undo
        click Undo => click label=Undo
        what have you done => recap question=did
        what did you send to Ana last week => model
        What did you just send? => recap question=sent
    "#,
    );
}

#[test]
fn times_and_amounts_are_read_as_people_say_them() {
    assert_reads(Mode::Asked, "
        timer 90s => timer_start seconds=90
        start a twenty-five minute timer => timer_start seconds=1500
        set a 10-second timer, please => timer_start seconds=10
        Could you set a timer for half an hour? => timer_start seconds=1800
        set a timer for an hour and a half => timer_start seconds=5400
        set a timer for two and a half minutes => timer_start seconds=150
        set a timer for 1 hour and 20 minutes => timer_start seconds=4800
        set a timer for 1.5 hours => timer_start seconds=5400
        set a timer for a quarter of an hour => timer_start seconds=900
        set a pasta timer for nine minutes => timer_start seconds=540 label=pasta
        set a timer for 9 min for the pasta => timer_start seconds=540 label=pasta
        stop the pasta timer => timer_cancel label=pasta
        cancel all my timers => timer_cancel all=true
        Remind me to ring Ana's vet in two hours. => task_add text=ring Ana's vet in_minutes=120
        remind me in 5 min to check in online => task_add text=check in online in_minutes=5
        remind me to log in in half an hour, please => task_add text=log in in_minutes=30
        Remind me to call Li tomorrow at 9.30 a.m. => task_add text=call Li due=tomorrow@09:30
        remind me at quarter to five to leave => task_add text=leave due=@16:45
        Set the volume to 40%. => volume action=set percent=40
        Volume thirty five => volume action=set percent=35
        turn the volume down by 20 => volume action=down percent=20
        What’s playing? => media action=status
        What's on my calendar tomorrow? => calendar_list from=tomorrow to=tomorrow
        Every weekend at eight thirty, give me my briefing => schedule_add request=give me my briefing days=[saturday,sunday] at=08:30
        remind me to stretch every Monday and Friday at 7 pm => schedule_add request=remind me to stretch days=[monday,friday] at=19:00
        remind me to ring Li on Friday at 3 => task_add text=ring Li due=friday@15:00
        on Fridays at 3 read my tasks => schedule_add request=read my tasks days=[friday] at=15:00
        brief me ten minutes before each meeting => schedule_add minutes_before_meetings=10
    ");
}

#[test]
fn what_is_not_wholly_understood_goes_to_the_model() {
    for request in [
        "reply to the last mail and say I'll be late",
        "type my address",
        "scroll to the part about fees",
        "typewriters are nice",
        "open",
        "öpen Notes",
        "",
        "set a timer for 5 minutes and mail Sam",
        "set a timer for 5 minutes for the pasta and then mail Sam",
        "set a timer for when the meeting ends",
        "set a timer for 5",
        "set a timer for 1,000 seconds",
        "remind me to buy bread in town",
        "remind me in an hour to stretch and mail Sam",
        "remind me to do that in 5 minutes",
        "play some jazz",
        "mute the Zoom call",
        "volume two of the encyclopedia",
        "don't pause the music",
        "how do I undo a commit?",
        "undo the top button",
        "what time is it in Lima",
        "delete my meeting with Li",
        "clear my schedule",
        "go to sleep",
        "close the other tabs",
        "I see my dentist every Monday at two",
    ] {
        assert_eq!(read(request, Mode::Asked), "model", "{request}");
    }
    assert_eq!(read(&"go back and ".repeat(2500), Mode::Asked), "model");
}

#[test]
fn during_dictation_only_an_edit_is_a_command() {
    assert_reads(
        Mode::Dictating,
        "
        Scratch that. => scratch
        Undo. => key keys=cmd+z
        Delete very much. => select phrase=very much gap=true; key keys=backspace; select which=back
        Open the door. => model
        Add a task from plan.txt => model
        Please save it. => model
        Stop dictation. => dictation on=false
    ",
    );
}
