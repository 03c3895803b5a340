# SPDX-License-Identifier: MIT
# The perl workload: makes up a job's log of LINES lines, parses it and summarises it.
use strict;
use warnings;

my @components = map { my $kind = $_; map { "$kind$_" } 1 .. 40 } qw(Tracker Fitter Vertexer Monitor);
my @levels = qw(DEBUG INFO INFO INFO WARNING ERROR);
my $seed = 1;

sub below {
    my ($limit) = @_;
    $seed = ($seed * 1664525 + 1013904223) % 2**32;
    return int($seed / 256) % $limit;
}

sub make_line {
    my ($second) = @_;
    return sprintf '%02d:%02d:%02d %-7s %s: event=%d hits=%d time=%.2fms file=/data/run%d.raw',
        $second / 3600, $second / 60 % 60, $second % 60, $levels[below(scalar @levels)],
        $components[below(scalar @components)], $second / 8, below(500), below(9000) / 100, below(30);
}

sub parse_line {
    my ($line) = @_;
    my ($level, $component, $rest) = $line =~ /^\d\d:\d\d:\d\d ([A-Z]+)\s+(\w+): (.*)$/
        or die "cannot parse $line";
    my %fields = map { split /=/ } split ' ', $rest;
    $fields{time} =~ s/ms$//;
    $fields{file} =~ s{.*/|\.raw$}{}g;
    return {level => lc $level, component => $component, %fields};
}

sub median {
    my @sorted = sort { $a <=> $b } @_;
    return $sorted[@sorted / 2];
}

my (%times, %hits, %faults);
for my $second (1 .. $ARGV[0]) {
    my $record = parse_line(make_line($second));
    push @{$times{$record->{component}}}, $record->{time};
    $hits{$record->{file}} += $record->{hits};
    $faults{"$record->{component} $record->{file}"}++ if $record->{level} =~ /^(?:warning|error)$/;
}

my %medians = map { $_ => median(@{$times{$_}}) } keys %times;
for my $table (\%medians, \%hits, \%faults) {
    my @keys = sort { $table->{$b} <=> $table->{$a} or $a cmp $b } keys %$table;
    print join(', ', map { "$_ $table->{$_}" } @keys[0 .. 2]), "\n";
}
