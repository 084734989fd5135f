//! What commands print: its people are masked, and what a model needs of the rest is not.

use crate::check;

#[test]
fn a_list_of_processes_keeps_its_numbers_and_loses_its_users() {
    check(&[
        "USER       PID %CPU    VSZ   RSS TTY   TIME COMMAND\n\
         «PERSON qhollis»  41210  4.1 163152 13224 ?     1:02 /Applications/Mail\n\
         root     41388  0.0 118056 14204 ?     0:00 dial «PHONE 415 555 0132»",
        "UID        PID  PPID  C STIME TTY     TIME CMD\n\
         root     18998 18997  0 09:01 ?   00:00:00 sleep 5",
        "COMMAND   PID    USER  FD TYPE DEVICE SIZE/OFF  NODE NAME\n\
         Mail    41210 «PERSON qhollis» txt  REG   1,15   412304 11520 /System/Applications/Mail",
    ]);
}

#[test]
fn numbers_that_only_stand_near_such_a_list_are_still_masked() {
    check(&[
        "  PID TTY      TIME CMD\n41210 ttys000 0:00 zsh\n«PHONE 415 555 0132» is where to call",
        "PID Ward Time Reach\n12 East 9:30 «PHONE 415 555 0132»",
    ]);
}

#[test]
fn a_row_that_reads_like_a_label_heads_no_column() {
    check(&[
        "  login      Log in to a registry\n  logout     Remove a token\n  pkgid      Print its name",
        "ii   apt    2.6.1   package manager\nii   bash   5.2.1   GNU Bourne Again SHell",
    ]);
}

#[test]
fn a_shells_folder_is_no_password() {
    check(&[
        "PWD=/tmp/work\nPWD=/Users/«PERSON qhollis»",
        "MYSQL_PWD=«SECRET /bluebells»",
        "Server=db;PWD=«SECRET /bluebells»",
    ]);
}

#[test]
fn a_prompt_is_not_the_end_of_an_email_address() {
    check(&["Last login: Sat Jan  2 18:11:02 on ttys001\n«EMAIL qhollis@studio» ~ % ls"]);
}

#[test]
fn any_program_may_take_a_password_beside_a_user() {
    check(&[
        "sudo ipmitool -H bmc -U root -P «SECRET sunflower» power status",
        "newtool -p «SECRET sunflower» -u root",
        "psql -U root -p 54320",
        "docker run -u root -p 8080:80 web",
        "journalctl -u cron -p warning",
        "sudo -u root mkdir -p reports",
        "mkdir -p reports; id -u root",
    ]);
}

#[test]
fn a_password_may_show_only_by_its_place_in_a_command() {
    check(&[
        "echo 'root:«SECRET sunflower»' | sudo chpasswd",
        "wpa_passphrase Attic «SECRET sunflower»",
        "ConvertTo-SecureString \"«SECRET sunflower»\" -AsPlainText",
        "ssh-keygen -t ed25519 -N «SECRET sunflower» -f id",
        "ssh-keygen -N '' -f id",
        "keytool -list -storepass «SECRET sunflower»",
        "security import a.p12 -P «SECRET sunflower»",
        "lftp -u root,«SECRET sunflower» host",
        "CREATE USER hr IDENTIFIED BY «SECRET sunflower»;",
        "USER root\nPASS «SECRET sunflower»",
        "PASS parsing\nPASS printing",
    ]);
}
