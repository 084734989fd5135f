//! Reads the Contacts app's address book.

#![expect(
    unsafe_code,
    reason = "the Contacts framework is reached through Objective-C"
)]

use std::cell::RefCell;
use std::ptr::NonNull;

use block2::StackBlock;
use objc2::AnyThread;
use objc2::rc::autoreleasepool;
use objc2::runtime::{Bool, ProtocolObject};
use objc2_contacts::{
    CNContact, CNContactEmailAddressesKey, CNContactFamilyNameKey, CNContactFetchRequest,
    CNContactGivenNameKey, CNContactNicknameKey, CNContactPhoneNumbersKey, CNContactRelationsKey,
    CNContactStore, CNKeyDescriptor,
};
use objc2_foundation::{NSArray, NSString};

use super::{Contact, add_relatives};
use crate::{Error, Plain, Result};

/// The first time, this waits until the user has answered the system's prompt.
pub(super) fn read() -> Result<Vec<Contact>> {
    // Without a pool, the framework's copies of the cards would last as long as the thread.
    autoreleasepool(|_| fetch())
}

fn fetch() -> Result<Vec<Contact>> {
    // SAFETY: the keys are constants of the framework, which is linked.
    let keys = unsafe {
        [
            CNContactGivenNameKey,
            CNContactFamilyNameKey,
            CNContactNicknameKey,
            CNContactEmailAddressesKey,
            CNContactPhoneNumbersKey,
            CNContactRelationsKey,
        ]
    };
    let keys = NSArray::from_slice(&keys.map(ProtocolObject::<dyn CNKeyDescriptor>::from_ref));
    // SAFETY: both are plain initialisers, and may be called on any thread.
    let (store, request) = unsafe {
        (
            CNContactStore::new(),
            CNContactFetchRequest::initWithKeysToFetch(CNContactFetchRequest::alloc(), &keys),
        )
    };

    let contacts = RefCell::new(Vec::new());
    let collect = StackBlock::new(|card: NonNull<CNContact>, _stop: NonNull<Bool>| {
        // SAFETY: the card is valid for this call, and was fetched with every key that is read.
        contacts
            .borrow_mut()
            .extend(unsafe { contact(card.as_ref()) });
    });
    let mut error = None;
    // SAFETY: the block is called for one card at a time, and never after the method returns.
    if !unsafe {
        store.enumerateContactsWithFetchRequest_error_usingBlock(
            &request,
            Some(&mut error),
            &collect,
        )
    } {
        let cause = error.map_or_else(
            || "access was refused".to_owned(),
            |error| error.localizedDescription().to_string(),
        );
        return Err(Error::Contacts(format!(
            "{cause}; allow it in System Settings > Privacy & Security > Contacts, or set \
             `system_contacts = false` under [masking] in config.toml"
        )));
    }

    let mut contacts = contacts.take();
    // SAFETY: the card is fetched with the relations key. A user with no card of their own gets an error.
    let relatives = unsafe {
        let relations = store
            .unifiedMeContactWithKeysToFetch_error(&keys)
            .map(|me| me.contactRelations().to_vec());
        let labelled = relations.unwrap_or_default().into_iter();
        labelled
            .filter_map(|related| {
                Some((related.label()?.to_string(), plain(&related.value().name())))
            })
            .collect()
    };
    add_relatives(&mut contacts, relatives);
    Ok(contacts)
}

/// # Safety
///
/// `card` must have been fetched with the keys above; reading any other raises an exception.
unsafe fn contact(card: &CNContact) -> Option<Contact> {
    // SAFETY: the caller's promise.
    unsafe {
        let name = Plain::from(format!("{} {}", card.givenName(), card.familyName()).trim());
        let nickname =
            Some(plain(&card.nickname())).filter(|nickname| !nickname.expose().is_empty());
        (!name.expose().is_empty()).then(|| Contact {
            name,
            nicknames: nickname.into_iter().collect(),
            emails: card
                .emailAddresses()
                .to_vec()
                .iter()
                .map(|email| plain(&email.value()))
                .collect(),
            phones: card
                .phoneNumbers()
                .to_vec()
                .iter()
                .map(|phone| plain(&phone.value().stringValue()))
                .collect(),
            relations: Vec::new(),
        })
    }
}

fn plain(text: &NSString) -> Plain {
    text.to_string().into()
}
