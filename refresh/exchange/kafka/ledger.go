package kafka

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"lbs/index/store"
	"lbs/refresh/exchange/kafka/internal/message"
	"lbs/refresh/exchange/watermark"
)

// A topic's ledger is the watermarks whose keys are its name, a slash and one of these.
const (
	// stopKey says why the topic is not read, and holdKey why a removal waits.
	stopKey = "stop"
	holdKey = "hold"
	// notesKey holds the notes, as JSON.
	notesKey = "notes"
	// nextPrefix, the topic's id, a slash and a partition name the offset to read next.
	nextPrefix = "next/"
	// cutPrefix begins the key of each cut that has not been swept, which is JSON.
	cutPrefix = "cut/"
)

// StopKeys returns the keys of the watermarks that say why a topic waits for an
// operator. To empty them lets it go on.
func StopKeys(topic string) []string { return []string{topic + "/" + stopKey, topic + "/" + holdKey} }

// offsets has one for each partition.
type offsets map[int32]int64

func (o offsets) raise(partition int32, offset int64) { o[partition] = max(o[partition], offset) }

func (o offsets) reach(ends offsets) bool {
	for partition, end := range ends {
		if o[partition] < end {
			return false
		}
	}
	return true
}

// ledger is what the store knows of a topic, which all of its consumers share.
type ledger struct {
	notes
	stop, hold string
	next       offsets
	cuts       map[string]message.Cut // by key
}

// notes is the part of a ledger that seldom changes. A stop or a hold is saved
// together with its waiver, which thus counts from when an operator clears it.
type notes struct {
	// TopicID tells the topic from an earlier one of its name.
	TopicID string
	// First is where the topic ended when the store began to read it.
	First offsets
	// LostAt is the Unix milliseconds of the last stop for lost messages.
	LostAt int64
	// Excused waives the messages that are missing below it.
	Excused offsets
	// Forced waives message.ErrClash, for as long as the topic has this source.
	Forced *string
	// Approved waives the guard, for the cut with this key and earlier ones.
	Approved string
}

func loadLedger(ctx context.Context, s store.Store, topic string) (*ledger, error) {
	stored, err := watermark.LoadAll(ctx, s, topic+"/")
	l := &ledger{stop: stored[stopKey], hold: stored[holdKey], next: offsets{}, cuts: map[string]message.Cut{}}
	if err != nil || stored[notesKey] == "" {
		return l, err
	}
	if err := json.Unmarshal([]byte(stored[notesKey]), &l.notes); err != nil {
		return nil, fmt.Errorf("the notes on %s: %w", topic, err)
	}
	for key, value := range stored {
		if number, ok := strings.CutPrefix(key, nextPrefix+l.TopicID+"/"); ok {
			var partition int32
			var offset int64
			_, err = fmt.Sscan(number+" "+value, &partition, &offset)
			l.next[partition] = offset
		} else if strings.HasPrefix(key, cutPrefix) {
			var cut message.Cut
			err = json.Unmarshal([]byte(value), &cut)
			l.cuts[key] = cut
		}
		if err != nil {
			return nil, fmt.Errorf("the watermark %s/%s: %w", topic, key, err)
		}
	}
	return l, nil
}

// entries is changes to a ledger, to be saved at once.
type entries map[string]string

func (e entries) setNext(topicID string, partition int32, offset int64) {
	e[fmt.Sprint(nextPrefix, topicID, "/", partition)] = strconv.FormatInt(offset, 10)
}

// addCut gives later cuts higher keys.
func (e entries) addCut(cut message.Cut) {
	e.setJSON(fmt.Sprintf("%s%015d/%x/%d", cutPrefix, cut.Sent, cut.Table, cut.Kind), cut)
}

func (e entries) setJSON(key string, value any) {
	encoded, _ := json.Marshal(value) // Notes and cuts are numbers and text.
	e[key] = string(encoded)
}

// save fails only when ctx ends, and outlasts it a little, as a commit does.
func (e entries) save(ctx context.Context, s store.Store, topic string) error {
	if len(e) == 0 {
		return nil
	}
	return persist(ctx, "note how far a topic is read", func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitPatience)
		defer cancel()
		return watermark.SaveAll(ctx, s, topic+"/", e)
	})
}
