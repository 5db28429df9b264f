package kafka

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// newClient connects when it is first used.
func (c *Config) newClient(options ...kgo.Opt) (*kgo.Client, error) {
	options = append(options,
		kgo.SeedBrokers(c.Brokers...), kgo.ClientID("lbs"), kgo.MetadataMinAge(time.Second), kgo.WithHooks(new(connectionLog)),
	)
	if c.TLS != nil {
		options = append(options, kgo.DialTLSConfig(c.TLS))
	}
	mechanism, err := c.mechanism()
	if err != nil {
		return nil, err
	}
	if mechanism != nil {
		options = append(options, kgo.SASL(mechanism))
	}
	return kgo.NewClient(options...)
}

// newWriter returns a client for lbs's own topics. It must never be told of a
// source topic, since it has the broker create each topic that it asks about.
func (c *Config) newWriter(options ...kgo.Opt) (*kgo.Client, error) {
	// Whatever lbs sends may arrive twice, and such a send can be cancelled.
	return c.newClient(append(options, kgo.AllowAutoTopicCreation(), kgo.DisableIdempotentWrite())...)
}

// mechanism returns nil if the client is not to sign in.
func (c *Config) mechanism() (sasl.Mechanism, error) {
	if c.SASL == "" && c.SASLUser == "" && c.SASLPassword == "" {
		return nil, nil
	}
	if c.SASLUser == "" || c.SASLPassword == "" {
		return nil, errors.New("signing in to Kafka needs both Config.SASLUser and Config.SASLPassword")
	}
	switch strings.ToUpper(c.SASL) {
	case "PLAIN":
		return plain.Auth{User: c.SASLUser, Pass: c.SASLPassword}.AsMechanism(), nil
	case "SCRAM-SHA-256":
		return scram.Auth{User: c.SASLUser, Pass: c.SASLPassword}.AsSha256Mechanism(), nil
	case "SCRAM-SHA-512":
		return scram.Auth{User: c.SASLUser, Pass: c.SASLPassword}.AsSha512Mechanism(), nil
	}
	return nil, errors.New("Config.SASL must be PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512")
}

// connectionLog says once when a broker goes away or refuses to let lbs in,
// which the client hides by retrying.
type connectionLog struct {
	away sync.Map // of addresses
}

func (l *connectionLog) OnBrokerConnect(broker kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	address := net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port)))
	if errors.Is(err, context.Canceled) {
		return
	}
	if err == nil {
		if _, wasAway := l.away.LoadAndDelete(address); wasAway {
			slog.Info("reached Kafka", "broker", address)
		}
		return
	}
	if _, wasAway := l.away.Swap(address, true); !wasAway {
		slog.Warn("cannot reach Kafka; trying again", "broker", address, "error", err)
	}
}
