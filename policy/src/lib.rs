//! Names an action's effects, applies rules, words the question and reads the reply.
