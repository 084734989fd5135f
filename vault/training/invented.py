"""Invented names, addresses and handles from Faker, in the frames of templates.txt."""

import random
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from faker import Faker
from marked import Label, Marked, Slots, fill, join, plain, recase, wrap

LATIN = """en_US en_US en_US en_GB en_GB en_IE en_IN en_NZ en_AU en_CA en_KE en_NG en_PK en_PH de_DE de_AT
de_CH sv_SE da_DK no_NO fi_FI is_IS nl_NL nl_BE fr_FR fr_CA es_ES es_MX es_AR es_CO es_CL pt_BR pt_PT it_IT
pl_PL cs_CZ sk_SK sl_SI hr_HR hu_HU ro_RO et_EE lv_LV lt_LT tr_TR id_ID az_AZ sw tw_GH zu_ZA yo_NG"""
OTHER_SCRIPTS = "ru_RU uk_UA el_GR zh_CN zh_TW ja_JP ko_KR he_IL fa_IR hi_IN th_TH ka_GE hy_AM"
NO_STREETS = "en_KE en_NG en_PK is_IS et_EE lv_LV lt_LT sw tw_GH zu_ZA yo_NG"
SHORT_NAMES = """Li Wu Xu Yu He Ma Hu Lu Do Le Ng Vo Ho So An Oh No Ko Ha Bui Lam Tan Lim Ong Kim Cho Han
Sun Lin Liu Guo Zhou Chen Wang Tran Pham Dang Song Long Park Moon Wei Jun Min Hao Yan Mai Anh Thu Duc Hoa
Bao Xin Jie Hui Soo Jin Tuan Ming Ying Hong Thanh Xiaoming Ji-ho Seo-yeon"""
NICKNAMES = "Bob Bill Mark Will Sue Pat Rob Jack Rose Grace Frank Max Dawn Joy Rich Art Drew Gene Ray Chuck"
STREET_WORDS = "Street street St Road Rd Avenue Ave Boulevard Lane Drive Highway Square Way Close Marg"
STREET_PREFIXES = "Calle Avenida Av. Rua Rue Via Jalan Carrera Paseo Chemin Boulevard ul. Bulevar Strada"
POSTCODES = "#### ##### ##### ###### ####### ### ###_## ##-### ####_?? ??#_#?? ?#?_#?# ??_#### ??-#### ??_##"


@cache
def faker(locale: str) -> Any:
    return Faker(locale)


def one_of(words: str) -> str:
    return random.choice(words.split())


def chance(share: float) -> bool:
    return random.random() < share


def name(locale: str) -> str:
    fake = faker(locale)
    first, last = fake.first_name(), fake.last_name()
    if locale[:2] in ("zh", "ja", "ko"):
        return str(random.choice([last + first] * 4 + [f"{last} {first}", last]))
    if locale == "en_US" and chance(0.2):
        first, last = one_of(SHORT_NAMES), one_of(SHORT_NAMES)
    initial = fake.first_name()[0]
    forms = [f"{first} {last}"] * 9 + [first] * 4 + [last] * 3
    forms += [f"{first} {initial}. {last}", f"{first} {initial} {last}", f"{first[0]}. {last}"]
    forms += [f"{first} {fake.last_name()}{one_of('- _').replace('_', ' ')}{last}"]
    return str(random.choice(forms))


def any_name() -> str:
    return name(one_of(LATIN if chance(0.92) else OTHER_SCRIPTS))


def handle() -> str:
    fake, english = faker(one_of(LATIN)), faker("en_US")
    first, last = (unicodedata.normalize("NFKD", it) for it in (fake.first_name(), fake.last_name()))
    one, two, number = english.word(), english.word(), random.randint(1, 9999 if chance(0.3) else 99)
    forms = [first[0] + last, first + last, f"{first}.{last}", f"{first}_{last}", first + last[0]]
    forms += [f"{first}{number}", f"{last}{first[0]}{number}", f"{first}-{one}", f"{one}_{first}"]
    forms += [f"{one}{two}{number}", f"{one.title()}{two.title()}{number}", f"{one}{last}"]
    text = re.sub(r"[^A-Za-z0-9_.-]", "", random.choice(forms))
    return text.lower() if chance(0.75) else text


def address() -> Marked:
    locales = [it for it in (LATIN + " " + OTHER_SCRIPTS).split() if it not in NO_STREETS.split()]
    fake, separator = faker(random.choice(locales)), random.choice([", ", ", ", "\n", "\n", " "])
    if chance(0.3):
        return [(fake.address().replace("\n", separator), Label.ADDRESS)]
    abroad, number = faker(one_of(LATIN)), str(random.randint(1, random.choice([30, 200, 3000])))
    number += random.choice([""] * 8 + ["a", "B", f"/{random.randint(1, 40)}", "-12"])
    named = random.choice([abroad.last_name(), f"{abroad.first_name()} {abroad.last_name()}"])
    road = random.choice(
        [fake.street_name()] * 4
        + [f"{named} {one_of(STREET_WORDS)}", f"{one_of(STREET_PREFIXES)} {named}", named]
        + [f"{random.randint(1, 120)} {one_of('St Ave ST Avenue')} {one_of('NW SW E N')}"]
    )
    street = random.choice(
        [fake.street_address(), f"{number} {road}", f"{number}, {road}", f"{road}, {number}"]
        + [f"{number} {road}", f"{road} {number}", f"{road} {number}"]
    )
    if chance(0.2) and road != named:
        return [(street, Label.ADDRESS)]
    code = fake.bothify(one_of(POSTCODES)).upper().replace("_", " ")
    code, town = fake.postcode() if chance(0.5) else code, fake.city()
    lines = [street] + [abroad.city() for _ in range(random.choice([0, 0, 1, 1, 2]))]
    lines = random.choice(
        [[*lines, f"{code} {town}"]] * 3
        + [[*lines, f"{town} {code}"], [*lines, town, code], [*lines, town, code], [*lines, town]]
        + [[*lines, code, town], [f"{code} {town}", street], [town, street, code]]
        + [[*lines, town, faker("en_US").country(), code]]
    )
    country = [(separator + faker("en_US").country(), Label.EITHER)] if chance(0.5) else []
    return [(separator.join(lines).replace("\n", separator), Label.ADDRESS), *country]


def recipient() -> Marked:
    fake = faker(one_of(LATIN) if chance(0.4) else "en_US")
    first, last = fake.first_name(), fake.last_name()
    initial = f" {fake.first_name()[0]}{one_of('. _').strip('_')}" if chance(0.25) else ""
    whole = f"{last}, {first}{initial}" if chance(0.4) else f"{first}{initial} {last}"
    unit, firm = fake.lexify("???").upper(), fake.company().split()[0]
    mail = (fake.ascii_company_email(), Label.EITHER)
    quote, person = plain('"' if chance(0.3) else ""), [(whole, Label.PERSON)]
    return random.choice(
        [person, person, person + plain(f"/{unit}/{firm}@{firm}"), person + plain(f"@{unit}"), [mail]]
        + [[*quote, *person, *quote, *plain(" <"), mail, *plain(">")]] * 2
        + [[*person, *plain(" [mailto:"), mail, *plain("]")]]
    )


def table(slots: Slots) -> Marked:
    columns = {"Name": "who", "Customer": "who", "Owner": "who", "first": "first", "Surname": "last"}
    columns |= {"Company": "firm", "City": "town", "Product": "thing", "Date": "date", "Qty": "count"}
    columns |= {"Login": "handle", "Email": "mail", "Role": "job", "Street": "street", "Status": "word"}
    columns |= {"CreatedAt": "date", "PostalCode": "count", "OrderId": "count", "sku": "hex", "dob": "date"}
    chosen = random.sample(sorted(columns), random.randint(2, 5))
    if chance(0.3):
        form = random.choice(['"{}": "‹{}›",', "{}: ‹{}›", "{}=‹{}›", "{}\t‹{}›"])
        return fill("\n".join(form.format(key, columns[key]) for key in chosen), slots)
    separator = random.choice([",", ";", "\t", " | ", "|", "    "])
    rows = [separator.join(f"‹{columns[key]}›" for key in chosen)] * random.randint(1, 3)
    return fill("\n".join([separator.join(chosen)] * chance(0.6) + rows), slots)


def slots_for(locale: str, sentence: Callable[[], Marked]) -> Slots:
    """Half of the people in a text are from its own country."""
    fake, english = faker(locale), faker("en_US")

    def near() -> Any:
        return fake if chance(0.6) else faker(one_of(LATIN))

    return {
        "who": lambda: [(name(locale) if chance(0.6) else any_name(), Label.PERSON)],
        "first": lambda: [(near().first_name(), Label.PERSON)],
        "last": lambda: [(near().last_name(), Label.PERSON)],
        "friend": lambda: [(one_of(NICKNAMES) if chance(0.3) else english.first_name(), Label.PERSON)],
        "handle": lambda: [(handle(), Label.HANDLE)],
        "address": address,
        "street": lambda: [(fake.street_address(), Label.ADDRESS)],
        "recipient": recipient,
        "recipients": lambda: join(
            random.choice(["; ", ", "]), [recipient() for _ in range(random.randint(1, 4))]
        ),
        "sentence": sentence,
        "mail": lambda: [(english.ascii_free_email(), Label.EITHER)],
        "firm": lambda: [(near().company(), Label.EITHER)],
        "brand": lambda: plain(
            english.word().title()[:4] + one_of("ex ora ify tech ix on eon tra ium ico wave soft gen")
        ),
        "town": lambda: plain(fake.city() if chance(0.6) else fake.country()),
        "job": lambda: plain(fake.job()),
        "thing": lambda: plain(english.catch_phrase() if chance(0.5) else english.bs().title()),
        "word": lambda: plain(english.word()),
        "date": lambda: plain(english.date(one_of("%m/%d/%Y %Y-%m-%d %d.%m.%y %b_%d").replace("_", " "))),
        "time": lambda: plain(english.time(one_of("%H:%M %H:%M:%S %I:%M%p"))),
        "count": lambda: plain(str(random.randint(0, random.choice([9, 99, 99999])))),
        "phone": lambda: plain(english.phone_number()),
        "hex": lambda: plain(english.sha1()[: random.choice([7, 8, 12])]),
    }


def examples(sentence: Callable[[], Marked]) -> list[Marked]:
    """`sentence` gives a real English one, for the body of a mail."""
    made = []
    source = Path(__file__).with_name("templates.txt").read_text(encoding="utf-8")
    for locale, count, topic, body in re.findall(r"^== (\w+) (\d+)(.*)\n((?:.+\n)+)", source, re.MULTILINE):
        slots = slots_for(locale, sentence)
        for line in random.choices(body.splitlines(), k=int(count)):
            marked = fill(line.replace("\\n", "\n").replace("\\t", "\t"), slots)
            marked = recase(marked, str.lower) if topic == " dictated" else marked
            marked = wrap(marked) if chance(0.25) else marked
            if chance(0.12):
                marked = recase(marked, str.lower if chance(0.8) else str.upper)
            made.append(marked)
    return made + [table(slots_for("en_US", sentence)) for _ in range(1200)]
