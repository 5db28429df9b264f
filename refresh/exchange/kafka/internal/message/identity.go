package message

import (
	"errors"
	"fmt"
	"strings"

	"lbs/index/resource"
	"lbs/refresh/exchange/kafka/internal/debezium"
)

// identity is the resource that a record names.
type identity struct {
	// id is empty if the name and position are to make one.
	id string
	// proof is a key that only stands in for the id. A table keyed by seq may have
	// its ids in poi_id, and then the key 5 does not mean the resource 5.
	proof columns
}

var errKeyIsNoID = errors.New("the delete gives only a key, and the topic's keys are not its ids: " +
	"make the id the key (Debezium's message.key.columns), or send deletes that hold the id")

// identify takes the row's id, or else its key's.
func (r *Resources) identify(decoded *debezium.Record, row *columns) (identity, error) {
	if decoded.Op == debezium.Tombstone {
		decoded.Key = debezium.DocumentID(decoded.Key)
	}
	key, err := r.columns(decoded.Key)
	if err != nil {
		return identity{}, err
	}
	standIn := strings.Join(key.values, ":")
	if at := row.holding("id"); at >= 0 {
		id := row.id()
		_, inKey := decoded.Key[row.names[at]]
		// PostgreSQL fills the columns that it does not send with null, 0 or "".
		blank := id == "" || id == "0" && !inKey && standIn != id
		if blank && decoded.Removes() && decoded.FromTable {
			return identity{}, fmt.Errorf("the delete does not give %s, which is not the primary key: set REPLICA IDENTITY FULL on the table", row.names[at])
		}
		if id != "" {
			r.keyIsNoID = standIn != "" && standIn != id
			return identity{id: id}, nil
		}
	}
	switch {
	case key.holding("id") >= 0:
		return identity{id: key.id()}, nil
	case r.idColumn != "" && decoded.Key[""] == nil:
		return identity{}, fmt.Errorf("neither the message nor its key has the column %q", r.idColumn)
	case decoded.Removes() && len(key.values) == 0:
		return identity{}, errors.New("the delete has no id and no key")
	case decoded.Removes() && r.keyIsNoID:
		return identity{}, errKeyIsNoID
	case decoded.Source == nil && decoded.Op == debezium.Put && row.placed():
		// A producer's own key may only choose the partition.
		return identity{}, nil
	case decoded.HasNamedKey():
		return identity{id: standIn, proof: key}, nil
	}
	return identity{id: standIn}, nil
}

// id returns the value of the column that holds the id.
func (c *columns) id() string { return strings.TrimSpace(c.values[c.holding("id")]) }

// remove deletes a resource, unless it is some other key's row. A key's columns
// are columns of its row too, so the resource has them as attributes.
func (i identity) remove(current *resource.Resource) (*resource.Resource, error) {
	if current == nil {
		return nil, nil
	}
	for at, name := range i.proof.names {
		if i.proof.fields[at] == "" && current.Attributes[name] != strings.TrimSpace(i.proof.values[at]) {
			return nil, errKeyIsNoID
		}
	}
	return nil, nil
}
