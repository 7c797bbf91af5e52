//! Every shape of type that the derives accept.
