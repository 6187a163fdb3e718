AWSTemplateFormatVersion: '2010-09-09'
Description: flashsale - an optional firewall for the CDN. Deploy it in us-east-1.

Parameters:
  RequestsPerAddress:
    Type: Number
    Description: Requests a minute from one address. Mobile carriers put thousands of buyers behind one.
    Default: 6000
    MinValue: 10
  CallbacksPerAddress:
    Type: Number
    Description: Payment callbacks a minute from one address. Keep it above the orders of your busiest minute.
    Default: 30000
    MinValue: 10

Rules:
  CloudFrontRegion:
    Assertions:
      - Assert: !Equals [!Ref AWS::Region, us-east-1]
        AssertDescription: A web ACL for CloudFront lives in us-east-1.

Resources:
  WebAcl:
    Type: AWS::WAFv2::WebACL
    Properties:
      Scope: CLOUDFRONT
      DefaultAction: {Allow: {}}
      # Sampled requests would show buyers' tokens in the console.
      VisibilityConfig: {CloudWatchMetricsEnabled: true, MetricName: flashsale, SampledRequestsEnabled: false}
      Rules:
        # The shop's callbacks and Stripe's events come from few places and carry a signature. They
        # have a rate of their own, and no other rule may block them.
        - Name: payments-rate
          Priority: 0
          Action: {Block: {CustomResponse: {ResponseCode: 429}}}
          Statement:
            RateBasedStatement:
              AggregateKeyType: IP
              EvaluationWindowSec: 60
              Limit: !Ref CallbacksPerAddress
              ScopeDownStatement:
                RegexMatchStatement:
                  FieldToMatch: {UriPath: {}}
                  RegexString: ^/api/(payments|stripe)$
                  TextTransformations: [{Priority: 0, Type: NONE}]
          VisibilityConfig: {CloudWatchMetricsEnabled: true, MetricName: payments-rate, SampledRequestsEnabled: false}
        - Name: payments
          Priority: 1
          Action: {Allow: {}}
          Statement:
            RegexMatchStatement:
              FieldToMatch: {UriPath: {}}
              RegexString: ^/api/(payments|stripe)$
              TextTransformations: [{Priority: 0, Type: NONE}]
          VisibilityConfig: {CloudWatchMetricsEnabled: true, MetricName: payments, SampledRequestsEnabled: false}
        - Name: rate
          Priority: 2
          Action:
            Block:
              CustomResponse:
                ResponseCode: 429
                ResponseHeaders: [{Name: Retry-After, Value: '60'}]
          Statement:
            RateBasedStatement: {AggregateKeyType: IP, EvaluationWindowSec: 60, Limit: !Ref RequestsPerAddress}
          VisibilityConfig: {CloudWatchMetricsEnabled: true, MetricName: rate, SampledRequestsEnabled: false}
        - Name: reputation
          Priority: 3
          OverrideAction: {None: {}}
          Statement:
            ManagedRuleGroupStatement: {VendorName: AWS, Name: AWSManagedRulesAmazonIpReputationList}
          VisibilityConfig: {CloudWatchMetricsEnabled: true, MetricName: reputation, SampledRequestsEnabled: false}
        - Name: bad-inputs
          Priority: 4
          OverrideAction: {None: {}}
          Statement:
            ManagedRuleGroupStatement: {VendorName: AWS, Name: AWSManagedRulesKnownBadInputsRuleSet}
          VisibilityConfig: {CloudWatchMetricsEnabled: true, MetricName: bad-inputs, SampledRequestsEnabled: false}

Outputs:
  WebAclArn:
    Description: Give this to the sale's stack as WebAclArn.
    Value: !GetAtt WebAcl.Arn
