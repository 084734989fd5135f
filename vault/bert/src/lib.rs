//! A BERT encoder on candle, shared by the name model and the memory's embeddings.
