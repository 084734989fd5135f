//! Labels in other languages, with no model.

use crate::check;

#[test]
fn a_password_follows_its_label() {
    check(&[
        "Kennwort: «SECRET sonnenblume»",
        "Mot de passe : «SECRET tournesol7»",
        "Mi contraseña es «SECRET Sol2027x»",
        "Das Passwort für das WLAN ist «SECRET Sonne2027»",
        "Change the password on Windows10 too",
        "password «SECRET SunFlowerGarden» ist gut",
        "Senha atual: «SECRET girassol7»",
        "Пароль: «SECRET podsolnuh»",
        "密码是«SECRET abc12345»请勿告诉他人",
        "{\"wachtwoord\": \"«SECRET zonnebloem»\"}",
        "Das Passwort ist abgelaufen. Uw wachtwoord is gewijzigd. Senha incorreta: tente outra",
        "密码：不能为空",
        "The secret is patience.",
    ]);
}

#[test]
fn a_one_time_code_follows_its_label() {
    check(&[
        "Ihr Bestätigungscode lautet «SECRET 482913»",
        "Votre code de vérification est «SECRET 482913»",
        "«SECRET 482913» es tu código de verificación",
        "Il tuo codice WhatsApp è «SECRET 482-913»",
        "Ваш код: «SECRET 4829»",
        "您的验证码是«SECRET 482913»",
        "Votre code postal est incomplet, 6900",
    ]);
}

#[test]
fn a_birthday_has_its_month_in_any_language() {
    check(&[
        "Sie wurde am «DOB 3. Februar 1984» geboren.",
        "geb. «DOB 03.02.1984»",
        "Née le «DOB 1er février 1984»",
        "Fecha de nacimiento: «DOB 3 de febrero de 1984»",
        "родилась «DOB 3 февраля 1984» года",
        "出生日期：«DOB 1984年2月3日»",
        "Je ne le ferai pas avant le 3 février 2027.",
        "Die Sitzung ist am 3. Februar 2027.",
    ]);
}

#[test]
fn a_header_or_a_key_labels_its_values() {
    check(&[
        "Фамилия,Дата рождения,Пароль\n«PERSON Мороз»,«DOB 03.02.1984»,«SECRET podsolnuh»",
        "Nom d’utilisateur : «PERSON bnowak»\nCode postal : «ADDRESS 69003»",
        "{\"date_de_naissance\": \"«DOB 03/02/1984»\", \"codePostal\": \"«ADDRESS 69003»\"}",
        "电话：«PHONE 88321208»",
        "<p>Versandart Express <strong>5</strong></p>",
        "clone <名字> [--depth <深度>]",
        "Write to «ADDRESS 1333 Elm Street, Washington, D.C. 20005» today",
    ]);
}

#[test]
fn a_password_that_someone_tells_may_be_a_plain_word() {
    check(&[
        "Mein Passwort ist «SECRET sonnenblume»",
        "Das WLAN-Passwort lautet «SECRET sonnenblume».",
        "Passwort is «SECRET sonnenblume»",
        "Mi contraseña es «SECRET girasoles», no la compartas",
        "Das Passwort ist abgelaufen",
        "Mein Passwort ist leider abgelaufen",
    ]);
}
