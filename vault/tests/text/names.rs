//! The real name model. `make test` downloads it.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use hushgate_vault::{Detector, Error, NAME_MODEL, Origin, Settings, Vault};

use crate::{check_with, mail, mask, vault_with};

fn models() -> PathBuf {
    let default = || {
        std::env::home_dir()
            .unwrap()
            .join(".cache/hushgate-build/models")
    };
    std::env::var_os("HUSHGATE_MODELS").map_or_else(default, PathBuf::from)
}

pub(crate) fn with_model() -> Vault {
    static DETECTOR: LazyLock<Arc<Detector>> = LazyLock::new(|| {
        let name_model = Some(models().join(NAME_MODEL.replace('/', "--")));
        Arc::new(
            Detector::new(Settings {
                name_model,
                ..Settings::default()
            })
            .unwrap(),
        )
    });
    Vault::new(Arc::clone(&DETECTOR))
}

#[test]
fn names_that_are_partly_words_or_initials() {
    check_with(
        with_model,
        &[
            "«PERSON Barb» does the accounts for us",
            "Storage is almost full",
            "IBAN «IBAN DE89370400440532013000»\nPayments go out on Friday",
            "She will walk in «PERSON Giles Porter»'s show on Monday",
            "a painting by a man named «PERSON R.J.T. Kessler» hangs there",
            "The report was signed by «PERSON K L Venkataraman» last year",
            "We met with «PERSON Sunny Rasmussen» at the fair",
            "Our mechanic, «PERSON Rusty», found the leak",
            "«PERSON Hunter» was kind and fixed the door",
            "Download was cancelled",
            "Calendar and Reminders can't be opened",
        ],
    );
}

#[test]
fn a_name_is_found_on_a_line_that_looks_like_code() {
    check_with(
        with_model,
        &[
            "hi «PERSON oluwaseun»; tell «PERSON firoz»; then tell «PERSON chidi»; bye",
            "==== meeting with «PERSON firoz rahman» ====",
            "请联系«PERSON 张伟»;然后联系«PERSON 王芳»;谢谢;",
            r#"{"chat_id": 7, "is_read": true, "body": "lunch with «PERSON chidi okafor» today"}"#,
            "let total_len = buf_size + max_len;",
        ],
    );
}

#[test]
fn a_listed_given_name_is_one_only_among_english_words() {
    check_with(
        with_model,
        &[
            "we talked to «PERSON hans» about the roof",
            "det var hans bil som stod där",
        ],
    );
}

#[test]
fn rare_names_with_little_around_them() {
    check_with(
        with_model,
        &[
            "«PERSON Torbjorn»,\n\nThe figures are in the second tab.",
            "She finished just behind «PERSON Zaitseva» in the last lap",
            "not sure why «PERSON oluwaseun» would say that",
            "It was written by «PERSON Lena \"Sparks\" Moreau» in the spring",
            "The minutes were read by «PERSON Samira al-Khoury» on Monday",
            "«PERSON Ursula von der Heide»",
        ],
    );
}

#[test]
fn initials_that_sign_a_message() {
    check_with(
        with_model,
        &[
            "The pump is fixed and the bill is in the post.\n\n-«PERSON K»",
            "The pump is fixed and the bill is in the post.\n\n«PERSON RT»\n\n> Is it fixed?",
            "Can you let me know by Friday?\n- «PERSON Jb»",
            "See you all at the station at nine.\n«PERSON J.P.»",
            "Best,\n«PERSON J.D.»",
            "Do you have these figures?\n\n«PERSON Kt»",
            "The file could not be saved.\nOK",
            "Do you want to keep the changes?\nNo",
            "Which of these is the right answer?\nA\nB\nC",
            "Size\nGB",
        ],
    );
}

#[test]
fn a_message_of_two_letters_is_a_name_unless_they_are_a_word() {
    crate::check(&[
        "«PERSON Mo».",
        "«PERSON ed»",
        "«PERSON RT»",
        "- «PERSON K»",
        "«PERSON J.B».",
        "OK",
        "No!",
        "Hm?",
        "Ja",
        "UK",
        "TX",
        "P.S.",
        "B",
        "-v",
        "4K",
        "RT 66",
    ]);
    for label in ["Mo", "AC", "Aa", "MR"] {
        let masked = with_model().mask(label, &crate::mail()).unwrap();
        assert_eq!(masked.as_str(), label);
    }
}

#[test]
fn names_of_two_letters() {
    check_with(
        with_model,
        &[
            "«PERSON Jo» is typing a reply",
            "«PERSON Ty»: are you coming?",
            "Is «PERSON Al» coming to the party?",
            r#"{"name": "«PERSON Wu»"}"#,
            "Inbox\n«PERSON Ng»\nDrafts",
            "Su Mo Tu We Th Fr Sa",
            "Mo\nDi\nMi\nDo\nFr",
            "The shop is open Mo-Fr from nine",
            "Vi har inte fått något svar",
            "Al termine premere Invio",
            "The bottle holds 4.2 Oz of water",
        ],
    );
}

#[test]
fn names_that_are_part_of_an_address_for_mail() {
    check_with(
        with_model,
        &[
            "«EMAIL Ingrid Halvorsen@NORDKRAFT» wrote on Friday",
            "Meet «PERSON Marta» @ noon",
            "\"«PERSON TKR»\" <«EMAIL tkr@example.org»>",
            "Support <«EMAIL help@example.org»>",
        ],
    );
}

#[test]
fn a_week_of_a_months_grid_is_no_address() {
    check_with(
        with_model,
        &[
            "3 4 5 6 7 8 9 «PERSON Kristiansen»",
            "«ADDRESS Rruga Myslym Shyri 47, Tirana» 1 2 3 4 5",
        ],
    );
}

#[test]
fn a_terminals_device_is_no_handle() {
    check_with(with_model, &["Last login: Sat Jan  2 18:11:02 on ttys001"]);
}

#[test]
fn names_in_any_letter_case() {
    check_with(
        with_model,
        &[
            "Boarding pass for «PERSON THANDIWE OKONKWO»",
            "boarding pass for «PERSON marta okonkwo»",
            "«PERSON Bartholomew Ng» approved it",
            "Café – «PERSON Søren Kjærgaard»'s notes came from «PERSON J. R. Villalobos-Reyes».",
            "remind «PERSON bill» to pay the bill",
            "ask «PERSON thandiwe okonkwo»",
            "a dress by «PERSON Ignacio de la Vega»",
            "Transfer it to «PERSON Nilufar».",
            "add «PERSON Wilhelmina Strandberg» on «PHONE +44 1632 960777»",
            "did «PERSON siobhan» send me an email",
            "I spoke with «PERSON Will Turner» and he will call.",
        ],
    );
}

#[test]
fn names_in_other_languages_and_scripts() {
    check_with(
        with_model,
        &[
            "Morgen besucht «PERSON Wiebke Thalheim» die neue Werkstatt.",
            "«PERSON Nyströms» bror kommer i morgon.",
            "Nära 40 procent av dem svarade i slutet av år 2020.",
            "«PERSON Ekströms» dotter kommer i morgon.",
            "Договор подписал «PERSON Аркадий Лебединский».",
            "明天「«PERSON 陈思远»」来开会。",
            "«PERSON 高橋健太»さんから返事が来ました。",
            "Impossible de déplacer ces fichiers vers la corbeille.",
            "Die Einstellungen konnten nicht gespeichert werden.",
        ],
    );
}

#[test]
fn a_name_that_reads_as_a_street_before_a_number_is_masked_all_the_same() {
    // OCR has dropped a space.
    let masked = mask(&mut with_model(), "Giftfor Santiago Rojas, 312-555-0173");
    assert!(masked.ends_with("[PERSON_1], [PHONE_1]"), "{masked}");
}

#[test]
fn names_as_mail_has_them() {
    check_with(
        with_model,
        &[
            "cc: «PERSON Nadia Fenwick»/NYC/Orbis@Orbis, «PERSON Colin \nAshdown»/Corp/Orbis@Orbis",
            "«PERSON Hal»:\n\nThe figures are in the second tab.",
            "Call when you have a minute.  - «PERSON Bill»",
            "«PERSON Thuy Le»",
            "«PERSON Jens Sale»",
            "«PERSON Sven Trust»",
            "«PERSON Nadia Fenwick»\nRed\nOrange\nYellow\nGreen\nBlue",
            "Mark as Junk\nMark All as Read\nSun Mon Tue",
        ],
    );
}

#[test]
fn the_name_above_an_address_is_no_part_of_it() {
    check_with(
        with_model,
        &[
            "ask for it for «PERSON Leopold Farquharson», «ADDRESS 52 Orchard Road, Taunton, TA1 4EQ»",
            "post the parcel to «PERSON Erin Hill»\n«ADDRESS 68 Mill Lane\nLudlow\nSY8 1QT»",
            "«PERSON Isabell Kranz», «ADDRESS Ulmenweg 9, 18273 Güstrow»",
            "the invoice goes to «PERSON Claire Hamon», «ADDRESS 90, boulevard Voltaire, 75011 Paris»",
            "post the parcel to «ADDRESS Rose Cottage, 4 Mill Lane, Ludlow, SY8 1QT»",
            "post the parcel to «ADDRESS Casa de Carmen, Calle Mayor 27, 28013 Madrid»",
            "post the parcel to «ADDRESS Calle Benito Juarez, 12, Centro, 06000»",
        ],
    );
}

#[test]
fn addresses_and_handles_that_no_pattern_knows() {
    check_with(
        with_model,
        &[
            "Il habite au «ADDRESS 12 av de la Marne».",
            "Post it to «ADDRESS Jalan Melati 14, Sukajadi, 40162 Bandung», please.",
            "«ADDRESS Tverskaya Street, 7\nMoscow\n125009»",
            "Мы живём здесь: «ADDRESS ул. Садовая, 12».",
            "U: «PERSON Dorian52» · E: «EMAIL d@example.org»",
            "ubuntu22 and python311 on arm64",
            "«PERSON dkowalski88» commented 3 days ago",
            "thanks @«PERSON pixel_moth» for the patch",
            "Add `Debug` for `Frame`. By [@«PERSON rvolkert»].",
            "Rename the set_len() method by @«PERSON Tovrik» in #41",
            "@staticmethod\ndef parse(line):",
        ],
    );
}

#[test]
fn another_model_in_the_folder_is_refused_by_name() {
    let name_model = Some(models().join("sentence-transformers--all-MiniLM-L6-v2"));
    let error = vault_with(Settings {
        name_model,
        ..Settings::default()
    })
    .mask("ask Ngozi", &Origin::User)
    .unwrap_err();
    assert!(
        error
            .to_string()
            .contains("the only model that the adapter fits"),
        "{error}"
    );
}

#[test]
fn apps_buttons_and_code_stay_readable() {
    check_with(
        with_model,
        &[
            "Inbox\nStarred\nMark as read\nSnoozed\nApply coupon\nBookmarks Toolbar\nPreferences…\nSlack\nXcode\nKanban board",
            "thanks.odt - LibreOffice Writer\nbudget.xlsx\nnotes.txt - Mousepad",
            "open safari and play some jazz on spotify, then check the weather in Lisbon",
            "let parser = serde_json::from_reader(stdin.lock())?;\nfor (idx, elem) in nums.iter().enumerate() {",
            "$ kubectl rollout restart deploy/nginx --namespace prod\nerror[E0382]: borrow of moved value",
        ],
    );
}

#[test]
fn a_name_deep_in_a_long_line_is_found() {
    let filler = "and then we went over the whole plan again, ".repeat(150);
    check_with(
        with_model,
        &[&format!(
            "{filler}until «PERSON Ngozi Adeyemi» said so, {filler}"
        )],
    );
}

#[test]
fn a_misheard_name_is_linked_to_one_row_of_ten() {
    let mut vault = with_model();
    assert_eq!(mask(&mut vault, "reply to pria"), "reply to [PERSON_1]");
    let rows = [
        "Maria Rossi",
        "Tunde Osei",
        "Ria Sharma",
        "Wei Chen",
        "Priya Patel",
        "Pia Lindqvist",
        "Keisha Miller",
        "Brian Pratt",
        "Lars Moreno",
        "Anjali Patel",
    ];
    let masked = vault.mask_all(&rows, &mail()).unwrap();
    assert!(
        masked
            .iter()
            .zip(2..)
            .all(|(row, number)| row.as_str() == format!("[PERSON_{number}]")),
        "{masked:?}"
    );
    assert_eq!(vault.links().as_str(), "[PERSON_1] may be [PERSON_6]");
}

#[test]
fn a_broken_model_fails_closed_but_common_words_never_need_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut vault = vault_with(Settings {
        name_model: Some(folder.path().into()),
        ..Settings::default()
    });
    assert_eq!(
        mask(&mut vault, "open Notes and scroll down"),
        "open Notes and scroll down"
    );
    let outcome = vault.mask("ask Ngozi", &Origin::User);
    assert!(
        matches!(&outcome, Err(Error::NameModel(cause)) if cause.contains("config.json")),
        "{outcome:?}"
    );
}

#[test]
fn a_name_is_told_from_a_tag_a_zone_and_a_foreign_label() {
    check_with(
        with_model,
        &[
            "well done #«PERSON SerenaOkafor» #MondayMotivation",
            "The call is at 9 in Europe/Sofia and at 2 in America/Lima",
            "<trkpt lat=\"«ADDRESS 45.77216»\" lon=\"«ADDRESS 14.35765»\">\n<ele>542.3</ele>\n<desc>«PERSON Nele Okafor»</desc></trkpt>",
            "Morgen kommt «PERSON Nele» zu uns.",
            "Фамилия: «PERSON Мороз»",
        ],
    );
}

#[test]
fn names_in_capitals_throughout() {
    check_with(
        with_model,
        &[
            "FASTER PAYMENT FROM «PERSON TORVALD BRENNEISEN» REF RENT",
            "12 Mar  «PERSON ODALYS WRZESIEN»  450.00",
            "FRAGEN BEANTWORTET IHNEN: «PERSON GUNDULA PFEIFFENBERGER».",
            "ЗАВТРА К НАМ ПРИЕДЕТ «PERSON ЛЮДМИЛА ВОРОНЦОВА»",
            "OVERDRAFT FEE AND INTEREST PAID",
            "CREATE TABLE t (id BIGSERIAL, a VARCHAR, b TIMESTAMPTZ)",
            "See the README and CHANGELOG for MAX_RETRY_COUNT",
        ],
    );
}

#[test]
fn a_statements_dates_and_amounts_are_in_no_address() {
    for line in [
        "03/14/2026  SHELL OIL 5744  8.58",
        "2026-03-14  BUNNINGS 5512  196.69",
        "14 Mar 2026  WHOLEFDS MKT 10234  23.57",
    ] {
        let masked = mask(&mut with_model(), line);
        let (date, amount) = (line.split("  ").next(), line.rsplit("  ").next());
        assert!(masked.starts_with(date.unwrap()), "{masked}");
        assert!(masked.ends_with(amount.unwrap()), "{masked}");
    }
}

#[test]
fn the_name_before_an_address_is_whole() {
    check_with(
        with_model,
        &[
            "To: «PERSON Even Moe» <«EMAIL even.moe@harrow.example»>",
            "«PERSON Wenbo He» <«EMAIL wh88@harrow.example»>",
            "«PERSON Lena 'sparks' Moreau» <«EMAIL sparks@harrow.example»>",
            "Reviewed-by: «PERSON hope baker» <«EMAIL hb@harrow.example»>",
            "\"«PERSON hope baker»\" <«EMAIL hbaker@harrow.example»>",
            "«PERSON kxm» <«EMAIL kxm@harrow.example»>",
            "Add «PERSON Bob» <«EMAIL bob@harrow.example»> to the list",
            "From: Weekly Job Alerts <«EMAIL jobalerts@harrow.example»>",
            "From: Customer Service <«EMAIL cs@harrow.example»>",
            "From: noreply <«EMAIL noreply@harrow.example»>",
            " * @author «PERSON Odalys Brandt»",
        ],
    );
}

#[test]
fn any_word_can_sign_a_message() {
    check_with(
        with_model,
        &[
            "Kindest regards,\n«PERSON Summit»",
            "Best,\n\n«PERSON Sunny»\n\nSent from my phone",
            "Thanks!\n-«PERSON mk»",
            "Regards,\nSupport",
            "It works best,\nUsually",
            "Thanks,\nPlease reply soon",
        ],
    );
}

#[test]
fn a_row_with_no_header_gives_up_its_birthday() {
    check_with(
        with_model,
        &[
            "«PERSON Amy Pond»,«DOB 1984-02-03»,«EMAIL amy@harrow.example»,2021-06-01\n\
             «PERSON Rory Hill»,«DOB 2001-11-09»,«EMAIL rory@harrow.example»,2022-01-10",
            "«PERSON Amy Pond»\t«DOB 02/03/84»\t«PHONE 415-555-0132»",
            "«PERSON Amy Pond»,«DOB 1984-02-03 00:00:00»,«PHONE 415-555-0132»",
            "«PERSON Amy Pond»,1998-02-03 14:05:00,«EMAIL amy@harrow.example»",
            "Name,Hired,Email\n«PERSON Amy Pond»,1998-02-03,«EMAIL amy@harrow.example»",
            "«PERSON Amy Pond»,1994-09-10,Drama",
        ],
    );
}

#[test]
fn a_name_fills_the_value_of_its_key() {
    check_with(
        with_model,
        &[
            "[user]\n\tname = «PERSON Odalys Pond»",
            "{\"real_name\": \"«PERSON Early Bridge»\"}",
            "int gecos;\t/* Real name. */\nint home;\t/* Home folder. */",
        ],
    );
}

#[test]
fn code_around_a_string_hides_no_name_in_it() {
    check_with(
        with_model,
        &[
            r#"<img src="a.png" alt="«PERSON Ilse Marangoz»" width="40">"#,
            r#"<img src="a.png" alt="Photo of «PERSON Ilse Marangoz»" width="40">"#,
            "  editor = {«PERSON Marangoz», «PERSON Ilse»},",
            r"\author{«PERSON Tobiah van Rensel»}",
            "// TODO(«PERSON Ilse Marangoz»): remove this",
            "UPDATE t SET assignee = '«PERSON Tobiah Rensel»' WHERE id = 4;",
            "[JFIF]   Y Resolution   : 1\n[IFD0]   X Resolution   : 1\n[IFD0]   Y Resolution   : 1\n\
             [IFD0]   Resolution Unit   : None\n[IFD0]   Artist   : «PERSON Ngozi Pond»",
            "use std::ops::{Deref, DerefMut};",
            r#"label.set_text("Max Width");"#,
            r#"label.set_text("Bill To");"#,
        ],
    );
}

#[test]
fn a_surname_that_is_a_word_may_come_first() {
    check_with(
        with_model,
        &[
            "1. «PERSON Sparrow», «PERSON Odalys»",
            "«PERSON Hatch, O. J»., & «PERSON Brennecke, M». (2019)",
            "Agreed, «PERSON Odalys»",
            "Hi «PERSON Odalys», P.S. call me",
            "Thanks, «PERSON Odalys»",
        ],
    );
}

#[test]
fn chat_words_feasts_and_star_signs_are_no_people() {
    check_with(
        with_model,
        &[
            "Lmfao Tryna get there Tonite",
            "Sooooo Gooood to be home",
            "Merry Christmas",
            "Pisces , you will have a fine day",
            "Ask «PERSON Odalys Christmas» about it",
            "Dear Mr. «PERSON Christmas»",
            "I miss «PERSON Mikeeee» so much",
            "my password is «SECRET scorpio»",
        ],
    );
}

#[test]
fn a_programs_letter_is_no_name() {
    check_with(with_model, &["    ('ფ', &['Ფ']),\n    ('ქ', &['Ქ']),"]);
}
