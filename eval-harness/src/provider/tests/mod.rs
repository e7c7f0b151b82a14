//! Each format against samples of its requests and replies.
