//! Mail, calendar, web, files and the assistant's own stores.
