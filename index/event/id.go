package event

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is a namespace of ids. A lower kind says more about who someone is.
type Kind uint8

// The kinds of id. The first three are accounts.
const (
	User Kind = iota
	Customer
	Open
	Device
	Cookie
	Session
	// Kinds is how many there are.
	Kinds = iota
)

var kindNames = [Kinds]string{"user", "customer", "open", "device", "cookie", "session"}

func (k Kind) String() string {
	if k >= Kinds {
		return fmt.Sprintf("kind %d", uint8(k))
	}
	return kindNames[k]
}

// ParseKind reads a kind's name, such as "device" or "device_id".
func ParseKind(name string) (Kind, error) {
	i := slices.Index(kindNames[:], strings.TrimSuffix(strings.ToLower(name), "_id"))
	if i < 0 {
		return 0, fmt.Errorf("%q is not a kind of id; use one of %s", name, strings.Join(kindNames[:], ", "))
	}
	return Kind(i), nil
}

// Account reports whether someone signs in to get an id of this kind.
func (k Kind) Account() bool { return k <= Open }

// ID is one of a person's ids.
type ID struct {
	Kind  Kind
	Value string
}

func (id ID) String() string { return id.Kind.String() + ":" + id.Value }

// placeholders are what loggers write where they have no id. Phones that
// withhold their advertising id report the last one.
var placeholders = []string{
	"", "-", "none", "null", "(null)", "nil", "nan", "n/a", `\n`, "undefined", "unknown",
	"00000000-0000-0000-0000-000000000000",
}

// IsPlaceholder reports whether value stands for no id at all.
func IsPlaceholder(value string) bool {
	value = strings.TrimSpace(value)
	return slices.ContainsFunc(placeholders, func(p string) bool { return len(p) == len(value) && strings.EqualFold(p, value) })
}

// Field returns the field that holds e's id of a kind.
func (e *Event) Field(kind Kind) *string {
	return [Kinds]*string{&e.UserID, &e.CustomerID, &e.OpenID, &e.DeviceID, &e.CookieID, &e.SessionID}[kind]
}

// AppendIDs appends e's ids in order of kind, without the placeholders.
func (e *Event) AppendIDs(ids []ID) []ID {
	for kind := range Kind(Kinds) {
		if value := *e.Field(kind); !IsPlaceholder(value) {
			ids = append(ids, ID{kind, strings.TrimSpace(value)})
		}
	}
	return ids
}

// Unlinked returns e with only its first id, so that recording it merges
// nobody. It is for senders who cannot be trusted to link ids.
func (e Event) Unlinked() Event {
	ids := e.AppendIDs(nil)
	for _, id := range ids[min(1, len(ids)):] {
		*e.Field(id.Kind) = ""
	}
	return e
}
