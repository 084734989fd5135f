//! End-to-end tests: the real binary, a real X desktop and a strict Bedrock double.
