package message

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/refresh/exchange/kafka/internal/debezium"
)

// takeDeleted makes a plain object a delete if it says that it is one.
func takeDeleted(decoded *debezium.Record) error {
	if decoded.Source != nil {
		return nil
	}
	// Debezium's ExtractNewRecordState writes the first.
	flag := cmp.Or(text(decoded.Row["__deleted"]), text(decoded.Row["deleted"]), "false")
	deleted, err := strconv.ParseBool(flag)
	if err != nil {
		return fmt.Errorf("deleted: %.40q is neither true nor false", flag)
	}
	if deleted {
		decoded.Op = debezium.Delete
	}
	return nil
}

// justDeleted has, by partition, the key of the last record if that was a delete.
// The tombstone that follows a delete is passed over, since the delete knew
// better which row it meant, and whether it was stale.
type justDeleted map[int32]string

func (j justDeleted) note(record *kgo.Record) { j[record.Partition] = string(record.Key) }

// take reports whether a record follows a delete of its key, and forgets that delete.
func (j justDeleted) take(record *kgo.Record) bool {
	key, noted := j[record.Partition]
	delete(j, record.Partition)
	return noted && key == string(record.Key)
}
