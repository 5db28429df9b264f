package kafka

import (
	"crypto/tls"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"lbs/refresh/exchange/input"
)

// Config says what to consume. With no brokers, Kafka is not used.
type Config struct {
	Brokers []string
	// TLS, if set, secures every connection.
	TLS *tls.Config
	// SASL is PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512, to sign in with.
	SASL, SASLUser, SASLPassword string
	// Group begins the names of the consumer groups. By default it is the store's own.
	Group string

	ResourceTopics, ObservationTopics, CalendarTopics, PositionTopics, EventTopics []string
	// ObservationTTL is how long an observation lives if it does not say.
	ObservationTTL time.Duration
	// PositionTTL is the same for a position. Zero is for ever.
	PositionTTL                   time.Duration
	QueriesTopic, DeadLetterTopic string
	// CrossingsTopic, if set, gets the crossings of fences.
	CrossingsTopic string

	// Resources, Calendars, Positions and Events say how to map the columns of each.
	Resources, Calendars, Positions, Events input.Options
	// TopicSource gives some topics a Source other than the one in those options.
	TopicSource map[string]string
}

var (
	brokerAddress = regexp.MustCompile(`^([\w.-]+|\[[\w:.%]+\])(:\d{1,5})?$`)
	topicName     = regexp.MustCompile(`^[\w.-]{1,249}$`)
)

// Check refuses what Kafka's client would only retry for ever.
func (c *Config) Check() error {
	for _, broker := range c.Brokers {
		if !brokerAddress.MatchString(broker) {
			// It is not repeated, since it may hold a password.
			return errors.New("Config.Brokers takes HOST:PORT for each broker, with no scheme, user or password")
		}
	}
	topics := slices.Concat(c.sourceTopics(), c.ownTopics())
	for i, topic := range topics {
		if !topicName.MatchString(topic) {
			return fmt.Errorf("%.80q cannot be a Kafka topic: a name has 1 to 249 letters, digits, dots, hyphens and underscores", topic)
		}
		if slices.Contains(topics[:i], topic) {
			return fmt.Errorf("the topic %s is named twice: each kind of message needs its own", topic)
		}
	}
	for topic := range c.TopicSource {
		if !slices.Contains(c.sourceTopics(), topic) {
			return fmt.Errorf("Config.TopicSource names %.80q, which is not one of the topics to consume", topic)
		}
	}
	_, err := c.mechanism()
	return err
}

// forTopic returns the options with which one topic is read.
func (c *Config) forTopic(topic string, options input.Options) input.Options {
	if source, ok := c.TopicSource[topic]; ok {
		options.Source = source
	}
	return options
}

// sourceTopics are those that other systems write.
func (c *Config) sourceTopics() []string {
	return slices.Concat(c.ResourceTopics, c.ObservationTopics, c.CalendarTopics, c.PositionTopics, c.EventTopics)
}

// ownTopics are those that lbs writes, and so may create.
func (c *Config) ownTopics() []string {
	topics := []string{c.QueriesTopic, c.DeadLetterTopic}
	if c.CrossingsTopic != "" {
		topics = append(topics, c.CrossingsTopic)
	}
	return topics
}
