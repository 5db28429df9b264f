package api

import (
	"lbs/api/analytics/experiment"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/kafka"
)

// KafkaConfig is the type of StreamsConfig.Kafka. Its fields are the Kafka
// flags of lbs serve, which docs/streams.md describes.
type KafkaConfig = kafka.Config

// ColumnOptions says how to read the columns of Kafka's messages, as
// KafkaConfig.Resources and KafkaConfig.Events. Its fields are the flags of
// lbs import, which docs/importing.md describes.
type ColumnOptions = input.Options

// ParseExperiment returns the value for StreamsConfig.Experiment from its
// JSON, which docs/reports.md describes.
func ParseExperiment(json []byte) (*experiment.Experiment, error) { return experiment.Parse(json) }
