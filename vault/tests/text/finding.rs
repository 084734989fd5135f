//! What the patterns find, and what they leave. Every value is invented.

use crate::{check, mask, restore, vault};

#[test]
fn emails() {
    check(&[
        "Café bill €42 – send to «EMAIL zoe.lind@example.org» today",
        "write to «EMAIL 3125550188@sms.example.net»",
        "<«EMAIL o'brien+news@mail.example.co.uk»>, '«EMAIL björn@exämple.se»'.",
        "mailto:«EMAIL a_b-c@example.com»?subject=hi",
        "https://example.com/?to=«EMAIL k.ito%40example.com»&x=1",
        "请联系«EMAIL li@example.cn»谢谢",
        "«EMAIL ka\u{200B}ito＠example.com»",
        "wait...«EMAIL kai@example.com»",
        "git clone git@github.com:rust-lang/rust.git; npm i react@18.2.0 @types/node; icon@2x.png",
    ]);
}

#[test]
fn dictated_values_restore_as_usable_ones() {
    for (said, masked, usable) in [
        (
            "email jane dot doe at example dot com now",
            "email [EMAIL_1] now",
            "email jane.doe@example.com now",
        ),
        (
            "send it to bo underscore ek at mail dot example dot org.",
            "send it to [EMAIL_1].",
            "send it to bo_ek@mail.example.org.",
        ),
        (
            "my address is k ito eighty four at example dot com dot a u",
            "my address is [EMAIL_1]",
            "my address is kito84@example.com.au",
        ),
        (
            "Send it to k, i, t, o, at example dot com.",
            "Send it to [EMAIL_1].",
            "Send it to kito@example.com.",
        ),
        (
            "It is Kito84 at example.com.",
            "It is [EMAIL_1].",
            "It is kito84@example.com.",
        ),
        (
            "add kai@example dot net",
            "add [EMAIL_1]",
            "add kai@example.net",
        ),
        ("<may at example.net>", "<[EMAIL_1]>", "<may@example.net>"),
        (
            "when kito at example.org wrote",
            "when [EMAIL_1] wrote",
            "when kito@example.org wrote",
        ),
        ("kai [at] example [dot] net", "[EMAIL_1]", "kai@example.net"),
        (
            "ring me on six one seven five five five oh one four two after lunch",
            "ring me on [PHONE_1] after lunch",
            "ring me on 6175550142 after lunch",
        ),
        (
            "text plus four four, double seven double oh, nine hundred, triple one",
            "text [PHONE_1]",
            "text +447700900111",
        ),
        (
            "card fifty five fifty five, fifty five fifty five, fifty five fifty five, forty four forty four",
            "card [CARD_1]",
            "card 5555555555554444",
        ),
        (
            "my pin is four nine two one",
            "my pin is [SECRET_1]",
            "my pin is 4921",
        ),
        (
            "my password is falcon nine exclamation mark.",
            "my password is [SECRET_1].",
            "my password is falcon9!.",
        ),
    ] {
        let mut vault = vault();
        assert_eq!(mask(&mut vault, said), masked);
        assert_eq!(restore(&vault, masked), usable);
    }
    check(&[
        "set one or two alarms",
        "wake me at seven thirty, or from two to three",
        "look at example.com and search at wikipedia dot org",
        "what happened in nineteen ninety nine",
    ]);
}

#[test]
fn garbled_digit_runs() {
    check(&[
        "My card number is «NUMBER 5105 105 105 105 105 105 105 100»",
        "Pay with «NUMBER 5, 1, 0, 5, 1, 0, 5, 1, 0, 5, 1, 0, 5, 1, 0, 5, 1, 0, 5, 1, 0»",
        "A with «CARD 5105, 1051, 0510, 5100», «NUMBER 5100».",
        "card «NUMBER 5151. 51. 51. 51. 51. 51. 51. 51. 51. 51»",
        "You scarred «NUMBER 51051051051051051001»",
        "Call «PHONE 04-9-1-5-7-0-1-5».",
        "Text «PHONE + 61491570156».",
        "My social security number is «SSN 5, 1, 2, 4, 4, 9, 0, 8, 7».",
    ]);
}

#[test]
fn phones() {
    check(&[
        "tel «PHONE ３１２－５５５－０１８８» （front desk）",
        "Cell: «PHONE (206)5550117» / Passport no: «ID K40817263» / Bank account: «ID 5530918274»",
        "«PHONE +44 (0)20 7946 0123», «PHONE +1 (415) 555-0132», «PHONE 415.555.0133» or «PHONE 1-800-555-0199»",
        "«PHONE 01 99 00 12 34» or «PHONE 01.99.00.12.35» or «PHONE 030/1234567» or «PHONE 0049 30 1234568»",
        "«PHONE +55 11 91234-5678» or «PHONE +49 (0) 89 / 123 456-78» / «PHONE 089 1234567»",
        "Desk: «PHONE 212-555-0147x204»\nFax:\n«PHONE 555 0148»\n«PHONE (212) 555-0149 ext. 12»",
        "I rang «PHONE (415) 555-0132» 3 times on 2024-03-01",
        "«PHONE 415-555-0132» «PHONE 415-555-0133»",
        "7,«PHONE 4155550132»,«PHONE 415-555-0133»,9",
        "\u{202A}«PHONE +1\u{A0}415\u{2011}555\u{2011}0132»\u{202C}",
        "«PHONE ٠٤٩١٥٧٠١٥٦»",
    ]);
}

#[test]
fn cards_and_accounts() {
    check(&[
        "pay with «CARD 4242 4242 4242 4242» «NUMBER 09 31» thanks",
        "the new card is «CARD 2223 0031 2200 3222»",
        "«CARD 6205 5000 0000 0000 004», «CARD 3782-822463-10005», «CARD 4111111111111111»",
        "«CARD 5555 5555\n5555 4444» exp 09/31, CVV «SECRET 123»",
        "«IBAN DE89 3704 0044 0532 0130 00» AND «IBAN gb82west12345698765432».",
        "mistyped: «IBAN NL00 ABNA 0417 1643 00» from 2020",
    ]);
}

#[test]
fn ids_birth_dates_and_ips() {
    check(&[
        "my social is «SSN 512-44-9087» okay, SSN «SSN 512449088»",
        "my driver's license number is «ID D123-4567-8901», member ID: «ID XJH 4482910»",
        "«ID QQ 12 34 56 C», «ID RSSMRA85T10A562S», «ID 123.456.789-09»",
        "born on «DOB 3/14/1985», hired on 4/1/2020",
        "Date of birth: «DOB 1985-03-14». DOB «DOB 14 Mar 85»",
        "My date of birth is the «DOB third of May nineteen eighty».",
        "Her birthday is «DOB June 4th». Birthday party on 3 May at 7",
        "last login from «IP 2001:db8::7c1e:44a2:9f», [«IP fe80::1ff:fe23»]:8080, «IP 203.0.113.7»:22.",
        "127.0.0.1, 0.0.0.0, 255.255.255.0, ::1, version 1.2.3.4, Chrome/120.0.0.0, std::fs, a[1::2]",
    ]);
}

#[test]
fn secrets() {
    // Built from parts, so that no scanner takes this file for a leak.
    let issued = [
        ["AKIA", "IOSFODNN7EXAMPLE"],
        ["ghp_", "a1b2c3d4e5f6g7h8i9j0"],
        ["sk-proj-", "0000aaaa1111bbbb"],
        ["eyJhbGciOiJub25lIn0", ".eyJzdWIiOiIxIn0.c2ln"],
    ];
    for key in issued {
        check(&[&format!("use «SECRET {}».", key.concat())]);
    }
    let (begin, end) = (
        ["-----BEGIN EC PRIVATE", " KEY-----"].concat(),
        ["-----END EC PRIVATE", " KEY-----"].concat(),
    );
    check(&[
        &format!("key:\n«SECRET {begin}\nbm90IGEga2V5\nAAAA\n{end}»\nnext"),
        &format!("«SECRET {begin}\nbm90IGEga2V5»\n(the rest is cut off)"),
        "postgres://app:«SECRET s3cr@t»@db.example.com/main",
        "https://example.com/reset?lang=en&token=«SECRET 8f14e45fceea»&page=2",
        "DB_PASSWORD=«SECRET swordfish»\nexport STRIPE_KEY=\"«SECRET abc123def456»\"\nPORT=8080",
        "{\"dbPassword\": \"«SECRET two words»\", \"retries\": 3}",
        "Temporary password: «SECRET Tr0ub4dor&3!»",
        "The wifi password for the guest network is «SECRET bluemoon».",
        "curl -u admin:«SECRET s3cr3t» example.com; mysql -u root -p«SECRET hunter22» shop",
        "<password>«SECRET abc12345»</password>\npassword: «SECRET welcome»\nPassphrase: «SECRET staple your horse»\npassword: required",
        "Authorization: Bearer «SECRET 9a8b7c6d5e4f3a2b»",
        "Your verification code is «SECRET 481 922». PIN: «SECRET 0451»",
        "«SECRET 481922» is your login code",
        "paste «SECRET q7Zx2LmP9vRt4KbW8nYc3Hd» there",
    ]);
}

#[test]
fn a_password_of_several_words_needs_no_quotes() {
    check(&[
        "password: «SECRET strong»",
        "my password is «SECRET bad wolf nine»",
        "Password: «SECRET green otter42»",
        "Wi-Fi password: «SECRET Quiet Orchard 1987»\nNetwork: home",
        "password = «SECRET flying kettle window»  # old\nport = 5",
        "Password: «SECRET I love my cat 77!»",
        "My password is «SECRET velvet anchor».",
        "change my password to «SECRET velvet anchor» and log out",
        "The password is «SECRET Tr0ub4dor» «SECRET kettle» and the door is green.",
        "DB_PASSWORD=«SECRET two» «SECRET kettles»\nPORT=5",
    ]);
    check(&[
        "PGPASSWORD=«SECRET tulip9» psql -h db",
        "password: «SECRET tulip9» (expires Friday)",
        "password: «SECRET tulip9» for the guest network",
        "password: «SECRET tulip9» port: 5",
        "my password is «SECRET tulip9» thanks",
        "Password: must have at least 8 characters\nPassword: not set\nPassword: Last changed 3 days ago",
        "Bad password: try later. The password is case sensitive. Type your password to unlock widgets.",
    ]);
}

#[test]
fn addresses() {
    check(&[
        "Ship it to «ADDRESS 1420 Harbor View Road, Apt 4B, Salem, OR 97301-1234» by Friday.",
        "It is at «ADDRESS 350 W. 34th St». The door is red.",
        "«ADDRESS Flat 3, 221B Baker Street\nLondon\nNW1 6XE\nUnited Kingdom»\n\nSee you there",
        "> «ADDRESS 18 Larch Lane\n> Suite 200\n> Dayton, OH 45402»\n> Phone: «PHONE 937-555-0101»",
        "«ADDRESS Lindenstraße 12, 10969 Berlin» and «ADDRESS Mannerheimintie 40» and «ADDRESS ul. Długa 5»",
        "«ADDRESS 14 rue de la Paix, 75002 Paris» or «ADDRESS Via dei Condotti 86» or «ADDRESS Calle Mayor, 7»",
        "i live at «ADDRESS forty two wallaby way» now",
        "directions to «ADDRESS 77 kestrel avenue» please",
        "«ADDRESS Unit 5/12 Kent St, Sydney NSW 2000» or «ADDRESS Hauptstr. 5a, 80331 München» or «ADDRESS 900 Highway 1»",
        "Address: «ADDRESS Quince Cottage, Little Snoring»",
        "Her address is «ADDRESS Korunni 810».",
        "«ADDRESS P.O. Box 77» or «ADDRESS Boise, ID 83702»",
        "a 2 hour drive, 3 ways to save, Windows 11, Chapter 12, Room 4, sent via Slack 3 times",
    ]);
}

#[test]
fn names_without_the_model() {
    check(&[
        "Dear «PERSON Ilse Brandt»,\nask Dr. «PERSON Oyelaran» or «PERSON Maria de la Cruz».\n\nRegards,\n«PERSON Tove»",
        "From: «PERSON Xiadani Quispe» <«EMAIL xq@example.com»>",
        "my name is «PERSON thandiwe»",
        "call «PERSON frank» and «PERSON Grace Okafor», then set Max Width",
        "Boarding pass for «PERSON MARTA OKONKWO»",
        "«PERSON Bartholomew Ng» <«EMAIL b@example.com»> approved it",
        "Hi team, Name: Untitled, File name: Quarterly Zorp",
    ]);
}

#[test]
fn ordinary_text_stays_readable() {
    check(&[
        "{\"modified_ms\": 1761234567002}",
        "row 8, ratio 0.4155550132774019",
        "On 2024-03-01 12:30:45, 03/01/2024 and 1.3.2024, from 9:00-17:30, in 1990-2000 and 2019 2020 2021",
        "$1,234,567.89, €4500000000, 500-1000 items, 99.95%, 4294967296 bytes",
        "v1.22.333, 10.15.7, commit 3f786850e387550fdab836ed7e6dc881de23001b, 550e8400-e29b-41d4-a716-446655440000",
        "Order 100234567891, Invoice 20418, ISBN 9780306406157, exit code 127, zip code field",
        "Forgot password? Your password is incorrect. Password must be 8 characters. Reset password",
        "let password = read_password(); token: String, password = self.password, PASSWORD=$DB_PASS",
        "fn parseHttpResponseHeadersV2(buffer: &[u8]) -> [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]",
        "-rw-r--r-- 1 root root 4096 Dec 25 17:24 src/components/UserProfile2024/index.tsx",
        "CVE-2024-0006, pin-project#272, HRESULT(-2147467261), x + 0.9468822170900693, token: Option<i32>",
        "Inbox Starred Drafts Mark as read Pay Bill Place order Apply coupon",
    ]);
}

#[test]
fn a_lost_space_hides_no_number() {
    check(&[
        "Ring«PHONE 312-555-0188»or «PHONE 020 7946 0321»after six",
        "Telefon«PHONE 030 901820»",
        "Paid with cc«CARD 4242424242424242»exp soon",
        "Paid by «CARD 4111111111 111111» today",
        "IBAN«IBAN DE89370400440532013000»",
        "Blocked at«IP 203.0.113.77»today",
        "Ship to «ADDRESS 48Larch Lane» today",
        "We are at«ADDRESS 2210 Larch Lane».",
        "Wir sind in der «ADDRESS Lindenstraße19».",
        "Float64 or Int16(12345), sha256, 12px solid, Windows11 Home, 100Mbps link, frame_no12345678",
        "commit 3fa81234567bc90d is built",
    ]);
    let mut vault = vault();
    let text = "Ship to 48Larch Lane, and ring312-555-0188or write";
    let masked = mask(&mut vault, text);
    assert_eq!(restore(&vault, &masked), text);
}

#[test]
fn capitals_and_footnotes_hide_no_number() {
    check(&[
        "SHIP TO «ADDRESS 1517 21ST STREET»",
        "DESK: «PHONE (312)555-0188X135»",
        "Ring «PHONE 312-555-0188»¹ or pay with «CARD 4242424242424242»¹² for 1200 m²",
    ]);
}

#[test]
fn values_that_are_short_or_oddly_spaced() {
    check(&[
        "Employee no. «ID 4821»",
        "MRN «ID 4821»",
        "{\"patient_id\": «ID 4821»}",
        "scan_«PHONE 415_555_0132».pdf",
        "write to «EMAIL akim @ harrow . com» today",
        "Pond (b. «DOB 3 Feb 1984») lives here",
        "Pond, * «DOB 3.2.1984»",
        "Tax: 1250",
        "Policy no. 2024",
        "the account ending 4821",
        "let most = 100_000_000;",
        "b. 3 Feb 1984 was a Friday",
        "* 3.2.1984 first release",
    ]);
}
