package record

// Texts returns the bytes of the category, the name and the attributes. While
// they stay the same, so does all that the search box knows of a resource.
func (r Record) Texts() []byte { return seek(r.Alone()[fixedBytes:], tagCategory) }
