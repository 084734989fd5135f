//! Keys, codes and ids that are no long run of digits.

use hushgate_vault::Settings;

use crate::{check, check_with, vault_with};

#[test]
fn a_key_in_groups_needs_no_label() {
    check(&[
        "It has been set.\n«SECRET 7KQ2-MXP4-9TLD-R8VN-H3CW-ZF6B»",
        "«SECRET ABKD-EFGH-JKLM-NPQR-STUV-WXYZ»",
        "«SECRET qkzv-hmtr-bwxd-plsn»",
        "films «SECRET xupfeb-4wirzy-Qokjun»",
        "«SECRET A3-7KQ2MX-P49TLD-R8VNH-3CWZF-6BJ2K-M4PQ9»",
        "«SECRET jbs2 y3dp ehpk 3pxp»",
        "Claim code: «SECRET PFHJ-ZNCK86-VVAP»",
        "Your app password\n«SECRET qkzv hmtr bwxd plsn»",
        "Enter this key: «SECRET JBSW YKDP EHPK RPXP» then wait",
    ]);
    check(&[
        "Your key looks like XXXX-XXXX-XXXX-XXXX",
        "key exchange by ECDHE-ECDSA-AES128-SHA256",
        "5a1f3c2e-8b7d-4e6f-9a0b-1c2d3e4f5a6b",
        "EXP-ADH-RC4-MD5",
        "read-only-file-list",
        "GHSA-r7qv-8r2h-pg27",
        "tty1 tty2 tty3 tty4",
        "sehr viel mehr zeit",
        "546f 6e79 204e 7a67",
    ]);
}

#[test]
fn a_network_a_lock_and_a_question_have_passwords_too() {
    check(&[
        "Wi-Fi key: «SECRET sunflower»",
        "psk=\"«SECRET sunflower»\"",
        "Security question: Your first pet?\nAnswer: «SECRET Biscuit»",
        "Memorable word: «SECRET sunflower»",
        "the garage code is «SECRET 4821»",
        "Keypad: «SECRET 4821»# and a keypad with 104 keys",
        "Redeem code: «SECRET XK7Q2M9PLW4RT8ZB»",
        "Safe combination: «SECRET 12-34-56»",
        "«CARD 4242 4242 4242 4242» 04/27 «SECRET 482»",
        "«CARD 4242 4242 4242 4242» 04/27/2026 120.50",
        "Question: Is it red?\nAnswer: Crimson",
        "HIGH:!PSK:!RC4",
    ]);
}

#[test]
fn a_commands_flag_labels_a_password() {
    check(&[
        "security add-generic-password -a me -w «SECRET sunflower» -s x",
        "zip -P '«SECRET two words»' a.zip b",
        "networksetup -setairportnetwork en0 \"Home 5G\" «SECRET sunflower»",
        "7z x -p«SECRET sunflower» a.7z",
        "security find-generic-password -s x -w",
        "security find-generic-password -w -s x",
        "zip -P $KEY a.zip b",
        "unzip -p a.zip notes.txt",
        "zip a.zip b; ls -P docs",
    ]);
}

#[test]
fn bookings_cars_devices_and_wallets() {
    check(&[
        "Booking reference: «ID X7K2PQ»\nRecord locator «ID KQWXZP»",
        "Registration: «ID AB12 CDE»",
        "Serial Number (system): «ID C02XK1ZJJG5H»",
        "ether «ID a4:83:e7:2b:91:0c», at «ID 0:1b:2:c4:5d:e» and «ID A4-83-E7-2B-91-0D»",
        "to «ID 0x71c7656ec7ab88b098defb751b7401b5f6d8976f»",
        "to «ID bc1qar0srrr7xfkvy5l643lydnw9re59gtzzwf5mdq»",
        "Booking: CLOSED",
        "Registration opens at 9",
        "ff:ff:ff:ff:ff:ff and 01:00:5e:00:00:fb and 00:00:00:00:00:00",
        "DECLARE(ISSUER_AND_SERIAL) PKCS7",
    ]);
}

#[test]
fn the_accounts_own_name_is_masked_wherever_it_shows() {
    let with = |account: &'static str| {
        move || {
            vault_with(Settings {
                account: Some(account.into()),
                ..Settings::default()
            })
        }
    };
    check_with(with("qhollis"), &["«PERSON qhollis»  console  Mar 1"]);
    for shared in ["root", "ubuntu", "hushgate", "test"] {
        check_with(with(shared), &[&format!("{shared}  console  Mar 1")]);
    }
}
