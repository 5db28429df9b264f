package message

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/refresh/exchange/kafka/internal/debezium"
)

// readPlain unwraps a plain object that is a GeoJSON feature, and makes one a delete if it says so.
func readPlain(decoded *debezium.Record) error {
	if decoded.Source != nil {
		return nil
	}
	if properties, ok := decoded.Row["properties"].(debezium.Row); ok && decoded.Row["type"] == "Feature" {
		delete(decoded.Row, "properties")
		delete(decoded.Row, "type")
		maps.Copy(decoded.Row, properties)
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

// decoder decodes one topic's records, each partition's in order.
type decoder struct {
	debezium.Decoder
	// justDeleted has, by partition, the key of the last record if that was a delete.
	justDeleted map[int32]string
	cuts        []Cut
}

// TakeCuts returns those among the records read since it was last called.
func (d *decoder) TakeCuts() []Cut {
	cuts := d.cuts
	d.cuts = nil
	return cuts
}

func newDecoder() decoder { return decoder{justDeleted: map[int32]string{}} }

// decode passes over the tombstone that follows a delete, since the delete knew
// better which row it meant, and whether it was stale.
func (d *decoder) decode(record *kgo.Record) (debezium.Record, error) {
	deletedKey, follows := d.justDeleted[record.Partition]
	delete(d.justDeleted, record.Partition)
	decoded, err := d.Decode(record.Key, record.Value)
	if err == nil {
		err = readPlain(&decoded)
	}
	if cut := cutOf(record, decoded.Source); cut != nil {
		d.cuts = append(d.cuts, *cut)
	}
	switch {
	case decoded.Op == debezium.Delete:
		d.justDeleted[record.Partition] = string(record.Key)
	case decoded.Op == debezium.Tombstone && follows && deletedKey == string(record.Key):
		decoded.Op = debezium.Nothing
	}
	return decoded, err
}
