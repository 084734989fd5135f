//! Passwords and keys that commands, calls and requests are given.

use crate::check;

#[test]
fn a_command_that_sets_a_password_keeps_it() {
    check(&[
        "defaults write org.example.app password «SECRET marigold»",
        "setenv DB_PASSWORD «SECRET marigold»",
        "aws configure set aws_secret_access_key «SECRET marigoldmarigold»",
        "nmcli con modify home wifi-sec.psk «SECRET marigold»",
        "CREATE USER 'svc'@'%' IDENTIFIED BY '«SECRET marigold»';",
        "Admins of example.org set the password complexity",
        "a file is identified by 'magic' numbers",
        "set state(after) [list http_reset $token timeout]",
        "New-LocalUser -Password $pw -Description test",
    ]);
}

#[test]
fn a_password_is_masked_where_a_program_takes_it() {
    check(&[
        "echo '«SECRET marigold»' | sudo -S ls",
        "echo «SECRET marigold»|sudo -S ls",
        "echo $PW | sudo -S ls",
        "mount_smbfs //svc:«SECRET marigold»@nas/share /mnt",
        "smbclient //nas/share -U svc%«SECRET marigold»; ls",
        "curl -u file:«SECRET marigold» https://a.example",
        "//https://svc:«SECRET marigold»@nas/share",
        "machine a.example login «PERSON svc» password «SECRET -marigold»",
        "htpasswd -b users svc «SECRET marigold»",
        "openssl pkcs12 -passin pass:«SECRET marigold»",
        "openssl pkcs12 -passin env:PHRASE",
    ]);
}

#[test]
fn a_call_that_sets_or_signs_in_has_a_real_value() {
    check(&[
        r#"props.setProperty("password", "«SECRET marigold»");"#,
        "page.fill('#password', '«SECRET marigold»')",
        "page.getByLabel('Last name').fill('«PERSON Blossom»')",
        r#"find_element(By.ID, "password").send_keys("«SECRET marigold»")"#,
        r#"ftp.login("svc", "«SECRET marigold»")"#,
        "get(url, auth=('svc', '«SECRET marigold»'))",
        "get(url, auth=('user', 'pass'))",
        r#"settings.get("password", "missing")"#,
    ]);
}

#[test]
fn cookies_are_masked_but_for_preferences() {
    let long = format!(
        "Cookie: {}sid=«SECRET q7w2e9r4t1»",
        "theme=dark; ".repeat(80)
    );
    check(&[
        "Set-Cookie: keep=«SECRET q7w2e9r4t1»; Max-Age=31536000; Path=/app12345678",
        r#"curl -H 'cookie: a=«SECRET q7w2e9r4t1»; b="«SECRET z8x3c6v1b5»"; c=1' -d page=12345678"#,
        r#"{"Cookie": "keep=«SECRET q7w2e9r4t1»"}"#,
        ".example.org\tTRUE\t/\tFALSE\t0\tkeep\t«SECRET q7w2e9r4t1»",
        r#"[{"Cookie": "a=«SECRET q7w2e9r4t1»"}, {"Cookie": "b=«SECRET z8x3c6v1b5»"}]"#,
        &long,
    ]);
}

#[test]
fn a_tag_in_a_comment_is_no_handle() {
    check(&[
        "/**\n * @since 1.2\n * @param size how many\n */",
        "Thanks to\n* by @«PERSON ibrandl» for this",
    ]);
}
