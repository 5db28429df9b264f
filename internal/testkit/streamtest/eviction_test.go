//go:build integration

package streamtest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
	feeds "lbs/refresh/exchange/kafka"
)

// consumeNights runs a consumer within the test, and returns its index and counts.
func consumeNights(t *testing.T, s, indexed store.Store, group, topic string) (*index.Index, *feeds.Counts) {
	ix := modeltest.Open(t, indexed, index.Options{})
	consumer, err := feeds.NewConsumer(feeds.Config{
		Brokers: strings.Split(variable(t, "KAFKA"), ","), Group: group,
		CalendarTopics: []string{topic}, QueriesTopic: group + ".queries", DeadLetterTopic: group + ".dead",
	}, s, feeds.Sinks{Index: ix})
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- consumer.Run(ctx) }()
	t.Cleanup(func() {
		cancel()
		must(t, <-ended)
	})
	return ix, maps.Collect(consumer.Counts())["calendars"]
}

// sharedStore is one that several processes use, as they do HBase.
type sharedStore struct{ store.Store }

func (sharedStore) Shared() bool { return true }

func TestAnEvictedConsumerWritesNoOldNights(t *testing.T) {
	t.Parallel()
	topic, group := newTopic(t, nil), unique("group")
	shared := sharedStore{modeltest.Memory(t)}
	slow := faultstore.Wrap(shared)
	first, counts := consumeNights(t, shared, slow, group, topic.name)
	must(t, first.Upsert(t.Context(), resource.Resource{ID: "h", Position: grid.MustPoint(31, 121)}))

	// The first consumer stalls in the middle of a write, and loses its partition.
	stalled, woken := make(chan struct{}), make(chan struct{})
	stall := sync.OnceFunc(func() { close(stalled) })
	wake := sync.OnceFunc(func() { close(woken) })
	t.Cleanup(wake)
	slow.SetHook(func(_ store.Table, write faultstore.Write) error {
		stall()
		<-woken
		return write()
	})
	topic.send(t, "h", nightMessage("h", 5, 100))
	<-stalled
	evict(t, topic.client, group+".calendars")

	second, _ := consumeNights(t, shared, shared, group, topic.name)
	topic.send(t, "h", nightMessage("h", 5, 200))
	hasNewPrice := func() error {
		must(t, second.Sync(t.Context()))
		nights, err := second.Calendar(t.Context(), "h")
		if err == nil && (len(nights) != 1 || *nights[0].Price != 200) {
			err = fmt.Errorf("the %d nights are not one at the new price", len(nights))
		}
		return err
	}
	eventually(t, hasNewPrice)
	waitForCommits(t, topic.client, group+".calendars", 2)

	written := second.Status().Changes
	wake()
	eventually(t, func() error {
		if counts.Messages.Load() == 0 {
			return errors.New("the first consumer has not finished its write")
		}
		return nil
	})
	must(t, hasNewPrice())
	// It may have fetched the new price too, and so have hidden an old one.
	if again := second.Status().Changes - written; again > 0 {
		t.Errorf("the evicted consumer made %d changes", again)
	}
}

// evict does to a group's one member what its session's end would.
func evict(t *testing.T, client *kgo.Client, group string) {
	described, err := kadm.NewClient(client).DescribeGroups(t.Context(), group)
	must(t, err)
	request := kmsg.NewPtrLeaveGroupRequest()
	request.Group = group
	request.Members = []kmsg.LeaveGroupRequestMember{{MemberID: described[group].Members[0].MemberID}}
	response, err := request.RequestWith(t.Context(), client)
	must(t, err)
	must(t, kerr.ErrorForCode(response.Members[0].ErrorCode))
}
