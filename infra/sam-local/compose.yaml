# The engines for `sam local`. Functions reach them by name on this network, and the host on loopback.
services:
  dynamodb:
    image: amazon/dynamodb-local
    # Without -sharedDb, each access key and region gets tables of its own.
    command: -jar DynamoDBLocal.jar -inMemory -sharedDb -disableTelemetry
    ports: ['127.0.0.1:8000:8000']
  sqs:
    image: softwaremill/elasticmq-native
    ports: ['127.0.0.1:9324:9324']

networks:
  default:
    name: flashsale
