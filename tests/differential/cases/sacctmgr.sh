# shellcheck shell=bash
# Without -i, Slurm's sacctmgr may prompt, even to list, and then prints without end.
manager() { timeout 20 sacctmgr -i "$@"; }

case_fixed_lists() {
  try manager show qos
  try manager -P show qos name=normal format=name,id,desc,maxwall
  try manager -P show qos other format=name
  try manager show tres
  try manager -p list tres cpu
  try manager -P sho tre type=mem format=type,id
  try manager show cluster other
  try manager -nP show clusters format=cluster,share,qos,nodecount
}

case_accounts_and_users() {
  try manager show account
  try manager show account withassoc
  try manager show user
  try manager show user withcoord
  try manager -s list user
  try manager show assoc
  try manager show assoc tree format=account,user
  try manager -P show assoc format=id,parentid,parentname,fairshare,qosraw
}

case_as_clients_ask() {
  try manager -n -s list user root format=account%20
  try manager -nP show users withassoc format=account,qos where user=root cluster=allot
}

case_conditions() {
  try manager -P show assoc where user=root Format=Acc,U
  try manager -P show assoc user= format=user,account
  try manager -P show assoc accounts=ROOT,other users=root format=acc format=u
  try manager -P show assoc partition=main format=account
  try manager -P show assoc onlydefaults format=user
  try manager -P show user account=root
  try manager -P show user nosuch
  try manager -P show user root format=user,account,qos,cluster
}

case_columns() {
  try manager show assoc user=nobody format=grpcpus,grpnodes,grpmem,grpcpumins,grpcpurunmins,maxcpus,maxnodes
  try manager show assoc user=nobody format=maxcpumins,grpjobsaccrue,maxjobsaccrue,minpriothreshold,defaultqos
  try manager show qos format=maxtresperuser,maxjobspu,maxsubmitjobsperuser,maxcpusperuser,maxnodespu,mincpus
  try manager show qos format=name%3,priority%-12,maxtresperaccount,maxjobsperaccount,maxsubmitjobsperaccount
}

case_bad_arguments() {
  try manager nosuch
  try manager show assoc format=nosuch
  try manager show assoc nosuch=1
  try manager --nosuch
}
